"""Runs requests as one batch without letting one of them fail the others."""

from collections.abc import Callable

from zhengzi_decoder.encoding import Tensors

RunTogether = Callable[[list[Tensors]], list[Tensors]]


def answer_each(run_together: RunTogether, requests: list[Tensors]) -> list[Tensors | Exception]:
    """Each request's outputs or its own error. A batch that fails is run again one by one."""
    try:
        return list(run_together(requests))
    except Exception as error:
        if len(requests) == 1:
            return [error]
    return [answer_each(run_together, [request])[0] for request in requests]
