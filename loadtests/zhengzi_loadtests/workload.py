"""The texts and terms that load tests and benchmarks send."""

import itertools
import random
from collections.abc import Sequence
from pathlib import Path

from zhengzi import InvalidFileError
from zhengzi_decoder.text_files import read_text, split_lines

_SEED = 0
# Model-written. One clause in six has a typo, which puts one in about half of the sentences.
_CLAUSES = (
    "会议定于下周三上午九点召开 请各部门提前准备好汇报材料 今年的销售额比去年增长了两成 "
    "新生产线预计年底投入使用 双方应当按照合同约定履行义务 当事人可以向人民法院提起诉讼 "
    "患者入院以后体温逐渐恢复正常 医生建议他每天坚持散步半小时 这种药物不宜空腹服用 "
    "明天下午部分地区有雷阵雨 市民出门时最好带上雨具 高速公路的车流量明显增加 "
    "图书馆周末照常对外开放 学校为新生安排了入学教育 孩子们在操场上练习跳绳 "
    "系统将在今晚进行例行维护 用户的数据会自动备份到云端 工程师正在排查网络故障的原因 "
    "这家餐厅的招牌菜很受欢迎 我们打算坐早班火车回老家 村里新修的水渠解决了灌溉难题 "
    "有关部门已经展开全面调查 申请材料需要加盖单位公章 工作人员耐心解答了大家的疑问 "
    "研究结果发表在最新一期杂志上 小区物业加强了夜间巡逻 货物已于昨天傍晚运抵港口 "
    "比赛最后以平局告终 博物馆展出了一批珍贵文物 志愿者给老人送去了生活用品 "
    "请大家自觉尊守会场纪律 施工期间务必注意人身安权 他己经完成了全部培训课程 "
    "如有疑问请及时联糸客服人员 公司决定延长产品的保修其限 我们会认真听取群众的意建"
)


def sentences(count: int, source: Path | None = None) -> list[str]:
    """Distinct sentences, the same on every run: a sample of a file's first column, or our own."""
    chance = random.Random(_SEED)
    if source is not None:
        firsts = (line.partition("\t")[0].strip() for line in split_lines(read_text(source)))
        distinct = list(dict.fromkeys(filter(None, firsts)))
        if len(distinct) < count:
            raise InvalidFileError(f"{source}: {len(distinct):,} distinct lines; {count:,} needed")
        return chance.sample(distinct, count)
    clauses = _CLAUSES.split()
    made: dict[str, None] = {}
    while len(made) < count:
        made["，".join(chance.sample(clauses, chance.choice((2, 3, 3, 3, 4)))) + "。"] = None
    return list(made)


def queries(texts: Sequence[str]) -> list[str]:
    """Four characters of each text, as typed into a search box."""
    return [text[:4] for text in texts]


def fill(texts: Sequence[str], characters: int) -> list[str]:
    """As many of `texts` as make a document of that size, one to a line; repeated if too few."""
    lines = []
    for text in itertools.cycle(texts):
        lines.append(text)
        characters -= len(text) + 1
        if characters <= 0:
            break
    return lines


def terms(count: int) -> list[str]:
    """Distinct made-up terms of three to six common characters."""
    # Rows 16 to 54 of GB2312 hold the common characters.
    common = bytes(
        byte for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF) for byte in (row, cell)
    ).decode("gb2312")
    chance = random.Random(_SEED)
    made: dict[str, None] = {}
    while len(made) < count:
        made["".join(chance.choices(common, k=chance.randint(3, 6)))] = None
    return list(made)


def write_dictionary(folder: Path, name: str, count: int) -> None:
    (folder / f"{name}.txt").write_text("\n".join(terms(count)), encoding="utf-8")
