"""Inputs in which everything resembles everything, each at two sizes: does the work grow as the input does?"""

import itertools
import random
import resource

import simindex
from benchmarks.measuring import report, simindex_process
from benchmarks.setting import permuted_copies


def passages(setting, words):
    """Distinct stretches of news, of so many words each."""
    chance, supply = random.Random(words), " ".join(setting.texts("en_bbc")).split()
    while True:
        starts = (chance.randrange(len(supply)) for _ in itertools.count())
        pieces = (supply[start : start + 2] for start in starts)
        yield " ".join(itertools.islice(itertools.chain.from_iterable(pieces), words))


def stock_texts(setting, count):
    chance, stock = random.Random(0), list(itertools.islice(passages(setting, 40), 45))
    return setting.records(f"stock-{count}", ("\n\n".join(chance.sample(stock, 6)) for _ in range(count)))


def with_common_text(setting, name, count, common_words, own_words):
    common = next(passages(setting, common_words))
    texts = (f"{own}\n\n{common}" for own in itertools.islice(passages(setting, own_words), count))
    return setting.records(f"{name}-{count}", texts)


def processor_seconds(*arguments, **environment):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = simindex_process(*arguments, "--jobs", 1, **environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, run.megabytes


def report_growth(what, factor, small, large):
    """Take the command lines for an input, and for one `factor` times as large."""
    processor_seconds(*small)  # compiles
    runs = [processor_seconds(*arguments) for arguments in (small, large)]
    detail = ", then ".join(f"{seconds:.1f} s of CPU in {megabytes:.0f} MB" for seconds, megabytes in runs)
    report(what, runs[1][0] / runs[0][0], most=1.25 * factor, unit="x", detail=detail)


def stock_paragraphs(setting):
    for rule in ("jaccard", "copy"):
        commands = (("dedup", stock_texts(setting, count), "--rule", rule) for count in (8_000, 32_000))
        report_growth(f"--rule {rule}, from 8,000 to 32,000 texts of stock paragraphs", 4, *commands)


def shared_footer(setting):
    def command(pages, questions):
        archive = simindex.build(with_common_text(setting, "pages", pages, 40, 200), setting.fresh(f"index-{pages}"))
        source = with_common_text(setting, "questions", questions, 40, 60)
        return "dedup", source, "--against", archive.path, "--contained", 0.7

    report_growth("--contained, from 1,250 x 20 to 5,000 x 80 with one footer", 4, command(1250, 20), command(5000, 80))


def memory(setting):
    def peak(what, most, *arguments):
        run = simindex_process(*arguments)
        report(f"memory of {what}", run.megabytes, most=most, unit=" MB", detail=f"{run.seconds:.1f} s")

    texts = setting.texts("en")
    pieces = permuted_copies([text[at : at + 60] for text in texts[:20_000] for at in range(0, len(text) - 60, 60)])
    tiny = setting.records("tiny2m", itertools.islice(pieces, 2_000_000))
    peak("dedup of 2M short records with --memory 500MB", 500, "dedup", tiny, "--memory", "500MB")
    peak("their build", 500, "build", tiny, "--index", setting.fresh("index"), "--memory", "500MB")

    setting.fresh("huge").mkdir()
    for number in range(3):
        (setting.work / "huge" / f"{number}.txt").write_text(" ".join(texts)[1000 * number :][:100_000_000], "utf-8")
    options = (setting.work / "huge", "--memory", "300MB")
    peak("a build of three 100 MB texts", None, "build", *options, "--index", setting.fresh("index"))
    peak("their dedup", None, "dedup", *options)

    common = next(passages(setting, 60))
    index = simindex.create(setting.fresh("index"))
    index.add((at, f"{common} {at}") for at in range(100_000))
    papers = setting.records("papers", (f"{common} paper {at}" for at in range(100)))
    peak("query --top 1 of 100 papers that 100,000 match", 1000, "query", papers, "--top", 1, "--index", index.path)


BENCHMARKS = [stock_paragraphs, shared_footer, memory]
