import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from iaticloud.remembering import remembered, remembered_for_one_state


def test_threads_that_want_one_result_share_the_work_but_not_a_failure():
    calls = []

    @remembered(latest=1)
    def work(key):
        calls.append(key)
        time.sleep(0.05)
        return 1 / key

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(work, [2] * 8)) == [0.5] * 8
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            work(0)
    assert calls == [2, 0, 0]


def test_another_state_and_too_much_weight_are_forgotten():
    calls = []

    @remembered_for_one_state(latest=5, weight=len)
    def work(state, text):
        calls.append((state, text))
        return text

    for arguments in [(1, "a"), (1, "a"), (1, "too long"), (1, "too long"), (2, "a"), (1, "a")]:
        assert work(*arguments) == arguments[1]
    assert calls == [(1, "a"), (1, "too long"), (1, "too long"), (2, "a"), (1, "a")]
