"""`make demo`: start Triton, correct a few sentences through the SDK, and stop."""

import sys
import time

from zhengzi import Client, ZhengziError
from zhengzi_server.diff import diff_lines
from zhengzi_server.local import local_server
from zhengzi_server.terminal import tell

_EXAMPLES: list[tuple[str, str, list[str]]] = [
    ("Sound-alike typos", "请大家尊守交通规则，注意出行安权。", []),
    ("A look-alike typo", "会议己经结束，请各位有序离场。", []),
    ("Everything but Han stays as sent", "升级到 Python 3.12 以后🎉，需要重新按装依赖。", []),
    ("Correct text is left alone", "患者长期口服华法林，近日出现黑便。", []),
    ("A name that no model knows", "请登录星澜云书查看本月账单。", []),
    ('The same with terms=["星澜云枢"]', "请登录星澜云书查看本月账单。", ["星澜云枢"]),
]


def show_examples(client: Client) -> None:
    for title, text, terms in _EXAMPLES:
        started = time.perf_counter()
        correction = client.correct(text, terms=terms)
        print(f"\n{title} ({(time.perf_counter() - started) * 1000:.0f} ms)")
        lines = list(diff_lines(text, correction.edits, None, colour=sys.stdout.isatty()))
        for line in lines[-2:] or [f"  {text}"]:
            print(f"  {line}")


def main() -> int:
    print("Starting Triton. The first start downloads BERT and exports the model.", flush=True)
    try:
        with local_server() as server, Client(server.url) as client:
            client.wait_until_ready()
            show_examples(client)
    except ZhengziError as error:
        tell(str(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
