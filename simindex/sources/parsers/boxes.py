"""Upright rectangles on a page or a slide, and the matrices that move them."""

from collections.abc import Sequence

Box = tuple[float, float, float, float]  # the least x and y, then the greatest
Matrix = tuple[float, float, float, float, float, float]

IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)


def is_outside(box: Box, other: Box) -> bool:
    return box[2] < other[0] or box[3] < other[1] or box[0] > other[2] or box[1] > other[3]


def is_within(box: Box, other: Box) -> bool:
    return overlap(box, other) == box


def area_of(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def overlap(one: Box, other: Box) -> Box:
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def product(first: Matrix, then: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = then
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


def moved(box: Sequence[float], frame: Matrix) -> Box:
    a, b, c, d, e, f = frame
    left, bottom, right, top = box
    xs = a * left + c * bottom, a * left + c * top, a * right + c * bottom, a * right + c * top
    ys = b * left + d * bottom, b * left + d * top, b * right + d * bottom, b * right + d * top
    return min(xs) + e, min(ys) + f, max(xs) + e, max(ys) + f
