"""Locust users that offer load on a schedule, through the SDK.

A user that waited for each answer would stop sending during a stall, and so hide it. Here every
call starts at its appointed time, and its latency counts from that time.
"""

import json
import os
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import gevent
import grpc.experimental.gevent
import locust
from gevent.pool import Group
from locust import User, task
from locust.runners import MasterRunner, WorkerRunner

from zhengzi import Client, OverloadedError, ZhengziError
from zhengzi_loadtests import workload
from zhengzi_loadtests.outcomes import REFUSED, WRONG, Outcome
from zhengzi_loadtests.scenarios import POOL_SENTENCES, SCENARIOS, Answers, Arrival, schedule
from zhengzi_server.connection import KEY_VARIABLE

# Without this a gRPC call blocks every greenlet, and calls run one at a time.
grpc.experimental.gevent.init_gevent()
# Each call then waits in one of these threads. With the default 10, a quick answer or refusal is
# seen only when the slow calls before it have had their turn.
gevent.get_hub().threadpool.maxsize = 2048

events: Any = locust.events  # Its hooks are untyped.


class Generator:
    """This process's part in a test. The master hands out the work and gathers the outcomes."""

    def __init__(self) -> None:
        self.work: dict[str, Any] | None = None
        self._reports: list[list[Any]] = []
        self._workers = 1

    def register(self, environment: Any, **_: Any) -> None:
        environment.runner.register_message("work", self._take_work)
        environment.runner.register_message("outcomes", self._gather)

    def hand_out(self, environment: Any, **_: Any) -> None:
        runner, options = environment.runner, environment.parsed_options
        if isinstance(runner, WorkerRunner):
            return
        if options.answers:
            answers = json.loads(Path(options.answers).read_bytes())
        else:
            with _client(environment) as client:
                pool = workload.sentences(POOL_SENTENCES)
                answers = asdict(Answers.collect(client, pool, options.dictionary or None))
        runner.stats.reset_all()  # Collecting the answers is not part of the test.
        arrivals = schedule(options.scenario, options.rate, options.seconds)
        workers = list(runner.clients) if isinstance(runner, MasterRunner) else [None]
        self._reports, self._workers = [], len(workers)
        for index, worker in enumerate(workers):
            work = {"answers": answers, "arrivals": arrivals[index :: len(workers)]}
            runner.send_message("work", work, client_id=worker)

    def _take_work(self, msg: Any, **_: Any) -> None:
        self.work = msg.data

    def _gather(self, environment: Any, msg: Any, **_: Any) -> None:
        self._reports.append(msg.data)
        if len(self._reports) < self._workers:
            return
        options = environment.parsed_options
        if options.outcomes:
            outcomes = [outcome for report in self._reports for outcome in report]
            Path(options.outcomes).write_text(json.dumps(outcomes))
        gevent.spawn(environment.runner.quit if options.headless else environment.runner.stop)


generator = Generator()
events.init.add_listener(generator.register)
events.test_start.add_listener(generator.hand_out)


def _add_arguments(parser: Any) -> None:
    parser.add_argument("--scenario", choices=list(SCENARIOS), default="interactive")
    parser.add_argument(
        "--rate", type=float, default=5.0, help="calls per second, over all workers"
    )
    parser.add_argument("--seconds", type=float, default=30.0, help="how long load is offered")
    parser.add_argument("--call-timeout", type=float, default=60.0, help="in seconds")
    parser.add_argument("--retries", type=int, default=0, help="the SDK's; 0 shows every refusal")
    parser.add_argument("--dictionary", default="", help="the name that `mixed` asks for")
    parser.add_argument("--answers", default="", include_in_web_ui=False, help="JSON to read")
    parser.add_argument("--outcomes", default="", include_in_web_ui=False, help="JSON to write")


events.init_command_line_parser.add_listener(_add_arguments)


def _client(environment: Any) -> Client:
    return Client(
        environment.host.split(","),
        api_key=os.getenv(KEY_VARIABLE),
        retries=environment.parsed_options.retries,
    )


class ScheduledUser(User):
    """Makes all of its process's calls, so run one for each worker."""

    def on_start(self) -> None:
        self._client = _client(self.environment)
        self._calls = Group()

    def on_stop(self) -> None:
        self._calls.kill()
        self._client.close()  # An open channel hangs Locust at exit.

    @task
    def follow_schedule(self) -> None:
        work, generator.work = generator.work, None
        if work is None:
            gevent.sleep(1)
            return
        answers = Answers(**work["answers"])
        outcomes: list[Outcome] = []
        start = time.monotonic()
        for arrival in map(Arrival._make, work["arrivals"]):
            gevent.sleep(max(0, start + arrival.second - time.monotonic()))
            self._calls.spawn(self._call, answers, arrival, start, outcomes)
        self._calls.join()
        self.environment.runner.send_message("outcomes", outcomes)

    def _call(
        self, answers: Answers, arrival: Arrival, start: float, outcomes: list[Outcome]
    ) -> None:
        texts, keywords, expected = answers.call(arrival)
        keywords["timeout"] = self.environment.parsed_options.call_timeout
        try:
            results = self._client.correct(texts, **keywords)
            failure = None if [result.text for result in results] == expected else WRONG
        except ZhengziError as error:
            failure = REFUSED if isinstance(error, OverloadedError) else type(error).__name__
        latency = time.monotonic() - start - arrival.second
        characters = sum(map(len, texts))
        outcomes.append(Outcome(arrival.kind, arrival.second, latency, characters, failure))
        events.request.fire(
            request_type="gRPC",
            name=outcomes[-1].label,
            response_time=latency * 1000,
            response_length=characters,
            exception=failure,
        )
