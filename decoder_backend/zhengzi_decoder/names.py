"""Finds the names of people and places, whose characters no context can predict."""

import math
import re
from collections.abc import Container
from typing import NamedTuple

from zhengzi_decoder.lexicon import Lexicon

# These seldom begin anything but a name.
_PLAIN_SURNAMES = (
    "李刘陈杨赵吴徐孙朱郭罗郑梁宋韩冯邓曹彭肖袁潘蒋蔡杜魏吕沈姚卢姜崔谭廖贾韦邹孟秦邱尹薛闫阎侯"
    "郝龚邵覃莫汪俞蒲邢倪葛聂詹耿殷翟邬隋祁裴岑晁靳瞿邝滕佟褚栾芮闵缪穆冉佘訾蔺卞臧仝竺禹虞庞"
    "樊颜鲍柯阮饶娄窦郜戚谌奚鄢冼甄郦逯邰匡宓荀嵇濮钮邸綦亓戴"
)
# These are everyday words too, so they need a cue.
_OTHER_SURNAMES = (
    "王张黄周马胡何林高谢唐许曾田董于余叶程苏丁任钟陆范金石夏付傅方白熊江段雷龙史陶黎贺顾毛万钱"
    "严武孔向汤常温康施文牛洪齐易乔伍章鲁岳申欧关兰焦左柳甘祝包宁尚符舒纪梅童凌毕单季霍涂成苗谷"
    "盛曲翁骆蓝路游辛管柴蒙华喻房屈解牟艾尤阳时农司卓古吉简车项连麦景党宫费卜冷席卫米柏宗桂全应"
    "苟查仇朴沙盖楚池屠安萧"
)
_DOUBLE_SURNAMES = "欧阳|司马|上官|诸葛|东方|皇甫|尉迟|公孙|慕容|司徒|令狐|夏侯|宇文|长孙"
_ROLES = (
    "先生|女士|小姐|同志|同学|老师|教授|医生|大夫|律师|经理|主任|书记|主席|总监|博士|师傅|警官|法官"
    "|[局院校部处科市县镇村厂队组会社所省]长|工程师|记者|作者|教练|阿姨"
)
_NAME = re.compile(
    f"(?=((?P<plain>{_DOUBLE_SURNAMES}|[{_PLAIN_SURNAMES}])|[{_OTHER_SURNAMES}])"
    "(?P<given>在?[^\\W的了是在和与及或说等们\\da-zA-Z]{1,2}(?<!在..)))"
)
_BEFORE = re.compile(
    f"(?:叫|叫做|名为|姓名|{_ROLES}|同事|朋友|[学判记审委议演队职党]员|审判长|学生|患者|原告|被告人?|[责系件请言]人|儿子|女儿)[：:是]?$"
)
_AFTER = re.compile(f"{_ROLES}|等人|[两二三四五][位人]|表示|介绍|告诉|担任")
_EVERYDAY_LOG_FREQUENCY = -12.0
_LINKS = "、和与及"
_PLACE_KINDS = "县镇乡村屯巷"
_PLACE = re.compile(
    r"(?:(?<=[省市县区州镇乡在到于往自])|^)"
    rf"(?=([\u4e00-\u9fff]{{2,3}}?[{_PLACE_KINDS}]))"
)
_LONGEST_NAME = 5


class Name(NamedTuple):
    start: int
    end: int
    cued: bool
    """Whether the words around it say that it is a name, and not only its own characters."""


def may_be_in_name(text: str, offset: int) -> bool:
    """A quick test that spares most sentences from being segmented for `find_names`."""
    first, last = max(0, offset - _LONGEST_NAME), offset + _LONGEST_NAME
    around = _NAME.finditer(text, first, last)
    return any(found.start() <= offset < found.end("given") for found in around) or any(
        kind in text[offset + 1 : last] for kind in _PLACE_KINDS
    )


def find_names(text: str, boundaries: Container[int], lexicon: Lexicon) -> list[Name]:
    """`boundaries` are the offsets between the words of `text`."""
    names: list[Name] = []
    possible = []
    for found in _NAME.finditer(text):
        start, end = found.start(), found.end("given")
        introduced = _BEFORE.search(text, max(0, start - 4), start)
        if start not in boundaries and not introduced:
            continue
        if end not in boundaries and not _AFTER.match(text, end):
            end -= 1  # The last character begins the next word.
        alone = found.end(1) in boundaries or len(found[1]) == 2
        if end == found.end(1) or _AFTER.match(text, found.end(1)):
            continue
        if len(found[1]) == 1 and is_everyday_word(text[start : start + 2], lexicon):
            continue
        cued = bool(introduced or _AFTER.match(text, end))
        if cued or (found["plain"] and alone):
            names.append(Name(start, end, cued))
        if not cued and end - start > 2:
            possible.append((start, end))
    # Whatever is listed beside a name, and looks like one, is one.
    for start, end in [*possible, *reversed(possible)]:
        if any(
            (other.end + 1 == start and text[other.end] in _LINKS)
            or (end + 1 == other.start and text[end] in _LINKS)
            for other in names
        ):
            names.append(Name(start, end, cued=True))
    places = [
        Name(found.start(), found.end(1) - 1, cued=False)
        for found in _PLACE.finditer(text)
        if found.start() in boundaries and found.end(1) in boundaries
    ]
    return sorted([*names, *places], key=lambda name: not name.cued)


def is_everyday_word(text: str, lexicon: Lexicon) -> bool:
    return len(text) > 1 and (lexicon.log_frequency(text) or -math.inf) > _EVERYDAY_LOG_FREQUENCY
