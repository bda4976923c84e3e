from dataclasses import replace

import pytest

from zhengzi_training.glyph_images import KAITI
from zhengzi_training.shapes import with_look_alikes

pytestmark = pytest.mark.skipif(not KAITI.exists(), reason="needs the font of fonts-arphic-ukai")


@pytest.fixture(scope="module")
def common(alphabet):
    return replace(alphabet, han=alphabet.han[:3000])


@pytest.fixture(scope="module")
def drawn(common):
    return with_look_alikes(common, KAITI, {})


@pytest.mark.parametrize("pair", ["己已", "未末", "按安", "谅凉", "症正", "酶梅"])
def test_characters_alike_in_whole_or_in_a_component(drawn, pair):
    assert drawn.look_alike(*pair)


@pytest.mark.parametrize("pair", ["知资", "在再", "做作", "打搬"])
def test_a_sound_or_a_radical_alone_is_no_likeness(drawn, pair):
    assert not drawn.look_alike(*pair)


def test_a_listed_look_alike_moves_up(common, drawn):
    last = drawn.shapes["按"][-1]
    assert with_look_alikes(common, KAITI, {last: "按"}).shapes["按"].index(last) < 16
