"""The whole network."""

from torch import Tensor, nn

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_export.network.base_model import BaseModel
from zhengzi_export.network.bert_encoder import BertEncoder
from zhengzi_export.network.fusion import Fusion
from zhengzi_export.network.glyph_encoder import GlyphEncoder
from zhengzi_export.network.pinyin_encoder import PinyinEncoder
from zhengzi_export.network.settings import NetworkSettings


class Network(nn.Module):
    def __init__(self, base: BaseModel, alphabet: Alphabet, settings: NetworkSettings) -> None:
        super().__init__()
        self.alphabet = alphabet
        self.settings = settings
        self.bert_encoder = BertEncoder(base, alphabet, settings)
        self.glyph_encoder = GlyphEncoder(alphabet, settings)
        self.pinyin_encoder = PinyinEncoder(alphabet, settings)
        self.fusion = Fusion(base, alphabet, settings)

    def own_state(self) -> dict[str, Tensor]:
        """The weights that training changes; the rest come from the base model."""
        frozen = {name for name, weight in self.named_parameters() if not weight.requires_grad}
        return {name: weight for name, weight in self.state_dict().items() if name not in frozen}
