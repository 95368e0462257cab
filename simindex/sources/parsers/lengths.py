"""The units in which documents give lengths."""

POINTS_IN_A_UNIT = {"pt": 1, "pc": 12, "in": 72, "cm": 28.35, "mm": 2.835, "px": 0.75}
EMU_IN_A_POINT = 12_700
EMU_IN_A_TWIP = EMU_IN_A_POINT // 20
