"""The classes of `queue`, without their locks. What each keeps, and how, is its own Python."""

from queue import Empty, Full, Queue
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.primitives import refuse


@stands_for(Queue.__init__)
def start(queue: Any, maxsize: int = 0) -> None:
    queue.maxsize, queue.unfinished_tasks = maxsize, 0
    queue._init(maxsize)


@stands_for(Queue.full)
def full(queue: Any) -> Any:
    return 0 < queue.maxsize <= queue._qsize()


def _wait(block: Any, timeout: Any) -> None:
    if block and (timeout is None or timeout < 0):
        refuse("this would wait for another thread")


@stands_for(Queue.put)
def put(queue: Any, item: Any, block: Any = True, timeout: Any = None) -> None:
    if full(queue):
        _wait(block, timeout)
        raise Full
    queue._put(item)
    queue.unfinished_tasks += 1


@stands_for(Queue.get)
def get(queue: Any, block: Any = True, timeout: Any = None) -> Any:
    if not queue._qsize():
        _wait(block, timeout)
        raise Empty
    return queue._get()


@stands_for(Queue.task_done)
def task_done(queue: Any) -> None:
    if queue.unfinished_tasks < 1:
        raise ValueError
    queue.unfinished_tasks -= 1


stands_for(Queue.qsize)(lambda queue: queue._qsize())
stands_for(Queue.empty)(lambda queue: not queue._qsize())
stands_for(Queue.join)(lambda queue: _wait(queue.unfinished_tasks, None))
