"""What a block of samples teaches: each one's inputs, and the distinct useClass vectors on offer, the chosen first."""

import numpy as np

from arena.ai.learning.sample import Block
from arena.ai.mlp.matcher import CHOICES, MAX_CLASSES, add_class
from arena.engine.observation.behaviours import classify
from arena.engine.observation.encoding import encode_view
from arena.engine.rules.legality import legal_uses, list_legal
from arena.engine.scratch import this_thread
from arena.engine.state.records import Array, record
from arena.engine.state.vocabulary import BEHAVIOURS, FEATURE_COUNT
from arena.jit.kernel import kernel, long_entry

# Half precision keeps a million samples near a gigabyte, and is exact to 1 part in 2,000. Kernels see only its bits.
_LESSON = record(inputs=("u2", FEATURE_COUNT), classes=("u2", MAX_CLASSES * BEHAVIOURS), count="i2")
_SCRATCH = record(values=("f4", FEATURE_COUNT), classes=("f4", (MAX_CLASSES, BEHAVIOURS)), choices=CHOICES)
_HALF = np.float32(0.5)


@kernel
def _halve(values: Array, halves: Array, count: int) -> None:
    """Numbers from 0 to 1 as the nearest float16, which NumPy takes longer to find than the rest takes to encode."""
    for place in range(count):
        bits = np.float32(values[place]).view(np.int32)
        normal = (bits - (112 << 23) + 0xFFF + (bits >> 13 & 1)) >> 13
        tiny = np.float32(values[place] + _HALF).view(np.int32) - (126 << 23)
        halves[place] = normal if bits >= 113 << 23 else tiny


@long_entry
def _teach(
    states: Array, codes: Array, rows: Array, tables: Array, work: Array, spare: Array, lessons: Array
) -> None:
    values, classes, choices = spare[0].values[:], spare[0].classes, spare[0].choices
    for row in rows:
        view, lesson = states[row], lessons[row]
        encode_view(view, tables[0], work[0], legal_uses(view, tables[0]), values)
        _halve(values, lesson.inputs, FEATURE_COUNT)
        choices.count = list_legal(view, tables[0], choices.codes)
        classify(view, tables[0], choices.codes, choices.count, choices.classes)
        for place in range(choices.count):
            if choices.codes[place] == codes[row]:
                lesson.count = add_class(choices.classes[place], classes, 0)
        for place in range(choices.count):
            lesson.count = add_class(choices.classes[place], classes, lesson.count)
        for place in range(lesson.count):
            _halve(classes[place], lesson.classes[place * BEHAVIOURS :], BEHAVIOURS)


def lessons_of(block: Block) -> tuple[Array, Array, Array]:
    """The inputs and the classes as float16, and how many classes there are."""
    lessons, spare = np.zeros(len(block), _LESSON), np.empty(1, _SCRATCH)
    for rules, rows in block.by_rules():
        _teach(block.states, block.codes, rows, rules.tables, this_thread.scratch.work, spare, lessons)
    inputs, classes = (lessons[name].view(np.float16) for name in ("inputs", "classes"))
    return inputs, classes.reshape(-1, MAX_CLASSES, BEHAVIOURS), lessons["count"]
