"""The peers, each as a whole process: `peers.py FUNCTION ARGUMENT...`."""

import json
import sys
import time
from collections import Counter
from pathlib import Path


def _read(path):
    with open(path, "rb") as file:
        return [json.loads(line)["text"] for line in file]


def _analyzer(language, size):
    return {"analyzer": "word" if language == "en" else "char", "lowercase": True, "ngram_range": (size, size)}


def gaoya_simhash(language, bits=128):
    import gaoya

    return gaoya.simhash.SimHashStringIndex(int(bits), 6, 3, **_analyzer(language, 2))


def gaoya_build(path, language, bits):
    texts = _read(path)
    gaoya_simhash(language, bits).index.par_bulk_insert_docs(list(range(len(texts))), texts)


def datatrove_dedup(path, language, work):
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.dedup import minhash
    from datatrove.pipeline.readers import JsonlReader

    config, lines = minhash.MinhashConfig(n_grams=3), Path(path).read_bytes().splitlines(keepends=True)
    Path(work, "in").mkdir(parents=True)
    for half in range(2):  # it works on files side by side
        Path(work, "in", f"{half}.jsonl").write_bytes(b"".join(lines[half::2]))
    stages = [
        ([JsonlReader(f"{work}/in"), minhash.MinhashDedupSignature(f"{work}/signatures", config, language)], 2),
        ([minhash.MinhashDedupBuckets(f"{work}/signatures", f"{work}/buckets", config=config)], config.num_buckets),
        ([minhash.MinhashDedupCluster(f"{work}/buckets", f"{work}/remove", config)], 1),
    ]
    for number, (pipeline, tasks) in enumerate(stages):
        LocalPipelineExecutor(pipeline, tasks, 2, f"{work}/logs{number}", start_method="fork").run()


def pybind_pairs(codes, result):
    import numpy as np
    import simhash

    hashes, times = set(np.load(codes).tolist()), []
    for blocks in (4, 5, 6):
        began = time.perf_counter()
        pairs = simhash.find_all(hashes, blocks, 3)
        times.append(time.perf_counter() - began)
    Path(result).write_text(json.dumps([min(times), len(pairs)]))


def jieba_loop(path):
    import jieba.analyse
    import simhash

    jieba.dt.tmp_dir = str(Path(path).parent)
    for text in _read(path):
        simhash.Simhash(jieba.analyse.extract_tags(text, None, True) or text, f=128)


def simhash_loop(folder):
    import simhash

    for path in Path(folder).rglob("*.txt"):
        simhash_of(simhash, path.read_text("utf-8"))


def simhash_of(simhash, text, bits=128):
    """The package's own features, with the weights as floats where its integers would overflow."""
    try:
        return simhash.Simhash(text, f=bits)
    except OverflowError:
        counts = Counter(simhash.Simhash(0)._tokenize(text))
        return simhash.Simhash({feature: float(count) for feature, count in counts.items()}, f=bits)


def parser_loop(folder):
    """The same libraries as simindex uses, on one core, with nothing indexed."""
    for path in sorted(Path(folder).iterdir()):
        if path.suffix == ".html":
            import trafilatura

            trafilatura.extract(path.read_bytes(), include_comments=False, fast=True)
        elif path.suffix == ".pdf":
            import pypdfium2

            with pypdfium2.PdfDocument(path) as file:
                "".join(page.get_textpage().get_text_range() for page in file)
        else:
            from simindex.sources.entries import ReadSettings
            from simindex.sources.parsers import docx

            docx.parse(path.read_bytes(), ReadSettings())


if __name__ == "__main__":
    sys.path.pop(0)  # this folder's modules must not shadow a peer's
    globals()[sys.argv[1]](*sys.argv[2:])
