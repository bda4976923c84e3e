"""Finds what is not prose: addresses, paths, code and placeholders, which no edit may touch."""

import re

_HAN = "\u3400-\u9fff\U00020000-\U000323af"
_WORD = "A-Za-z0-9_"
_ADDRESS = rf"[{_WORD}\-.~:/?#@!$&*+=%]"
_NAME = rf"[{_HAN}{_WORD}\-]"
_EXTENSION = rf"\.[A-Za-z][A-Za-z0-9]{{0,7}}(?![{_WORD}])"
_DOCUMENT = (
    r"\.(?i:docx?|xlsx?|pptx?|pdf|txt|md|csv|tsv|json|xml|ya?ml|html?|wps|log|zip|rar|7z|gz"
    rf"|png|jpe?g|gif|svg|mp[34]|wav|exe|py|sql|sh)(?![{_WORD}])"
)
_MARKUP = re.compile(
    "|".join(
        (
            r"`[^`]{1,256}`",
            # Chinese joins an address only after a separator: prose often follows with no space.
            rf"(?:(?<![A-Za-z])[A-Za-z]{{2,12}}://|www\.)"
            rf"(?:{_ADDRESS}|(?<=[/=#&+_\-])[{_HAN}]+|[{_HAN}]{{1,16}}(?=[/=]|{_EXTENSION}))+",
            rf"(?<![{_WORD}.+\-])[{_WORD}.+\-]{{1,64}}@[{_WORD}\-]{{1,64}}(?:\.[{_WORD}\-]+)+",
            # A slash between Chinese words means "or", so a path needs a root or a Latin folder.
            rf"(?:(?<![{_WORD}])[A-Za-z]:[\\/]|\\\\|(?:~|\.\.?)[\\/]|(?<![{_HAN}{_WORD}<])/"
            rf"|/(?=[A-Za-z][{_WORD}.\-]{{1,64}}/))(?:(?:{_NAME}|\.){{1,64}}[\\/]+)*{_NAME}+"
            rf"(?:{_EXTENSION})*",
            r"</?[A-Za-z][A-Za-z0-9:\-]{0,32}(?:\s[^<>]{0,256})?/?>",
            r"\{[^{}，。]{1,32}\}",
            rf"(?<![{_WORD}])@{_NAME}{{1,16}}(?=[\s:：]|$)",
            rf"(?<![{_WORD}])[A-Za-z_][{_WORD}.]{{0,64}}\([^()]{{0,64}}[\"'=][^()]{{0,64}}\)",
        )
    )
)
# Nothing marks where a bare file name begins, so it is taken to be the last few characters.
_FILE_NAME = re.compile(
    rf"(?:(?<=[“\"《「\s]){_NAME}{{1,32}}|[{_HAN}]{{1,6}}[{_WORD}\-]{{0,32}}){_DOCUMENT}"
)
_SIGN = re.compile(r"[`/\\<{@.(]")


def markup_spans(text: str) -> list[tuple[int, int]]:
    if not _SIGN.search(text):
        return []
    return [found.span() for pattern in (_MARKUP, _FILE_NAME) for found in pattern.finditer(text)]
