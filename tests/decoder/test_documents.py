"""The network is scripted to want each bracketed change; the decoder must refuse or allow it."""

import re

import pytest

from zhengzi_decoder.scripts import simplified

_WISH = re.compile(r"\[(.)>(.)\]")


def wished(decode, marked, probability=0.97):
    """The text as written, as the network would have it, and as decoded."""
    text, wanted = _WISH.sub(r"\1", marked), _WISH.sub(r"\2", marked)
    beliefs = {f"[{simplified(a)}]": {simplified(b): probability} for a, b in _WISH.findall(marked)}
    return text, wanted, decode(text, beliefs).text


@pytest.mark.parametrize(
    "marked",
    [
        "见https://example.com/wiki/[帐>账]号?q=[按>安]装，谢谢",
        "保存在D:\\资料\\[帐>账]目\\[按>安]装说明.docx里",
        "日志在/var/log/[帐>账]目/今天",
        "运行`echo [按>安]装`即可",
        '<a title="[按>安]装">点击</a>',
        "你好，{[帐>账]号}",
        "请看附件[按>安]装说明_v2.pdf",
        '调用print("[按>安]装")输出',
        "示例：\n```python\n# [按>安]装\n```\n完",
        "感谢@小[按>安] 的分享",
        "新同事叫韩[以>已]晴",
        "请联系王[再>在]兴先生",
        "获奖的是刘思远、常[再>在]兴和高[意>一]安",
        "联系人：王[在>再]田",
        "本案由审判员高[以>一]轩审理",
        "他在想[甚>什]麼",
        "佢哋今日唔得閒，[聽>明]日先嚟",
        "今日は[天>田]気がいいです",
        "欧阳[子>自]墨也来了",
        "他出生在[茅>毛]坪村",
        "孔子讲“学而时习之，不亦[说>悦]乎”",
        "他念道“[返>反]景入深林，复照青苔上”",
        "甚矣，汝之不[惠>慧]，固不可彻矣",
        "[他>她]是护士，喜欢跳舞",
        "[它>他]在门口等了一夜",
        "哥哥问妈妈，[他>她]能不能去",
        "妈妈和同事来了，[他>她]们很高兴",
        "這個網[路>絡]很穩定",
    ],
)
def test_left_alone(decode, marked):
    text, _, decoded = wished(decode, marked)
    assert decoded == text


@pytest.mark.parametrize(
    "marked",
    [
        "见https://example.com请[凉>谅]解",
        "保存在C:\\Temp\\a.txt请[凉>谅]解",
        "请选择[按>安]装/卸载/更新",
        "<b>[按>安]装</b>完成",
        "请先[按>安]装软件再打开说明.pdf",
        "韩以晴已经[按>安]装好了",
        "王先生[己>已]经到了",
        "老师高[性>兴]地说",
        "他家在乌鲁木[其>齐]市",
        "古人说“锲而不[舌>舍]，金石可镂”",
        "他说“我们的[按>安]装也完成了”",
        "她说：“请尽快[按>安]装而且测试。”",
        "云南省规定“一律[按>安]装护栏”",
        "我妈妈说[他>她]明天来",
        "他跑[的>得]很快",
        "這台機器出了故[章>障]",
        "我們已經[法>發]現問題",
        "她的頭[法>髮]很長",
        "他们[法>发]现匾额上写着“貨真價實”",
        "他们看到匾额上写着“貨真[假>價]實”",
    ],
)
def test_corrected(decode, marked):
    _, wanted, decoded = wished(decode, marked)
    assert decoded == wanted


def test_a_term_repairs_a_name(decode):
    assert decode("新同事叫祁望书", terms=("祁望舒",), asked=0.01).text == "新同事叫祁望舒"
