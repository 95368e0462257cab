"""What repeats in a corpus of any size. Anchors propose, and the windows around them are compared in buckets."""
