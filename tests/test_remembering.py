import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from iaticloud.remembering import remembered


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
