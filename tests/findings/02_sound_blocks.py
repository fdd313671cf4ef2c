assert [len(part.labels) for part in random_split(one_take_each)] == [9 * 1600, 9 * 200, 9 * 200]
assert len({tuple(len(part.labels) for part in parts) for parts in splits.values()}) == 1

mistakes = 100 - scores
assert abs(mistakes["at random"] - mistakes["by time"]) < 2
assert mistakes["by take"] > 2 * mistakes["by time"]
assert same_take > 0.6
assert cut_first > 0.95
assert split_first == 0
