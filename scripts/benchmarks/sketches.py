"""Texts to fingerprints."""

import subprocess
import sys

import datasketch
import pyarrow as pa
import simhash

import simindex
from benchmarks.measuring import best, one_core, peer_process, report, simindex_process, versus
from benchmarks.peers import gaoya_simhash, simhash_of
from benchmarks.setting import LANGUAGES, TOKEN

HASWELL = "+64bit,+avx,+avx2,+bmi,+bmi2,+cmov,+cx16,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sse4.1,+sse4.2,+ssse3"
TIMED = """
import hashlib, sys, time, pyarrow.json, simindex
texts = pyarrow.json.read_json(sys.argv[1])["text"]
simindex.fingerprint(texts[:9])
began = time.perf_counter()
codes = simindex.fingerprint(texts)
print(texts.nbytes / 1e6 / (time.perf_counter() - began), hashlib.md5(codes).hexdigest())
"""


def _size(texts):
    return sum(len(text.encode()) for text in texts)


def fingerprints(setting):
    for language in LANGUAGES:
        for bits in (128, 64):
            with one_core():
                _fingerprints(setting.texts(language), language, bits)


def _fingerprints(texts, language, bits):
    array, sample, peer = pa.array(texts), texts[::40], gaoya_simhash(language, bits).index
    gaoya = best(lambda: [peer.doc2signature(text) for text in texts], 1)
    package = best(lambda: [simhash_of(simhash, text, bits) for text in sample], 1) * _size(texts) / _size(sample)
    for kind, given in (("Arrow", array), ("list", texts)):
        ours = best(lambda given=given: simindex.fingerprint(given, bits))
        what = f"fingerprint {language} {bits} bits, {kind}, {_size(texts) / ours / 1e6:.0f} MB/s"
        versus(what, ours, "gaoya", gaoya, 10)
        versus(what, ours, "simhash", package, 150)
    short = texts[0][:200]
    ours, peers = best(lambda: simindex.fingerprint([short], bits), 99), best(lambda: peer.doc2signature(short), 99)
    versus(f"fingerprint {language} {bits} bits, one short text", ours, "gaoya", peers)


def minhashes(setting):
    for language in LANGUAGES:
        texts = setting.texts(language)[::10]
        tokens = (TOKEN.findall(text.lower()) for text in texts)
        shingles = [[" ".join(ours[at : at + 3]).encode() for at in range(len(ours) - 2)] for ours in tokens]
        peer = best(lambda shingles=shingles: datasketch.MinHash.bulk(shingles), 1)
        versus(f"minhash {language}", best(lambda texts=texts: simindex.minhash(texts)), "datasketch", peer)


def keywords(setting):
    for language in LANGUAGES:
        path = setting.of_size(language, 50)
        arguments = ("build", path, "--features", "keywords", "--no-passages", "--index", setting.work / "index")
        ours = simindex_process(*arguments, before=lambda: setting.fresh("index"), repeats=2)
        peer = peer_process("jieba_loop", path)
        target = 10 if language == "zh" else None
        versus(f"build --features keywords {language} 50 MB", ours.seconds, "jieba and simhash", peer.seconds, target)


def processors(setting):
    names = {"own": {}, "haswell": {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": HASWELL}}
    for language in LANGUAGES:
        digests = set()
        for name, environment in (names | {"generic": {"NUMBA_CPU_NAME": "generic"}}).items():
            command = [sys.executable, "-c", TIMED, setting.of_size(language, 50)]
            speed, digest = subprocess.check_output(command, env=environment).split()
            digests.add(digest)
            report(f"fingerprint {language}, processor {name}", float(speed), unit=" MB/s")
        report(f"different sets of fingerprints, {language}", len(digests), most=1)


BENCHMARKS = [fingerprints, minhashes, keywords, processors]
