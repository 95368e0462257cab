"""The reports' words, in English and Chinese."""

import locale
import os

from simindex.messages import LANGUAGES, Note
from simindex.results import Skip

_WORDS = {
    "dedup_title": ("Duplicates", "重复文档报告"),
    "documents": ("Documents", "文档"),
    "clusters": ("Clusters", "重复组"),
    "duplicates": ("Duplicates", "重复文档"),
    "to_save": ("Text to save", "可节省文本"),
    "no_duplicates": ("No duplicates were found.", "未发现重复文档。"),
    "histogram": ("How similar the duplicates are", "相似度分布"),
    "histogram_help": (
        "Jaccard similarity of each duplicate to the document kept for it. Click a bar to see its pairs, and again to "
        "see all. The last row counts this run's duplicates from that bar up. It is no exact forecast: a run with that "
        "threshold tends to drop more, since a document that went for a weak match may then go for a closer one.",
        "每篇重复文档与其保留文档的 Jaccard 相似度。点击柱形查看对应文档，再次点击显示全部。"
        "最后一行是本次运行中达到该值的篇数，并非精确预测：以该值为阈值重新运行时通常会删除更多，"
        "因为原先因较弱的匹配被删除的文档，可能转而匹配到更相近的一篇。",
    ),
    "shares": ("How much is contained", "包含比例分布"),
    "shares_help": (
        "The share of one text that lies in the other. Click a bar to see its pairs, and again to see all. "
        "The last row counts this run's drops from that bar up.",
        "一篇文本包含在另一篇中的比例。点击柱形查看对应文档，再次点击显示全部。最后一行是本次运行中达到该值的篇数。",
    ),
    "on_page": ("{0} here", "本页 {0}"),
    "pairs_shown": ("pairs shown", "对"),
    "near_matches": ("Near matches kept", "保留的近似文档"),
    "near_matches_help": (
        "Each is similar enough to go, but says something that the other does not. At the same threshold, "
        "--rule jaccard drops these too.",
        "这些文档的相似度已达到阈值，但含有对方没有的内容。在相同阈值下使用 --rule jaccard 会一并删除。",
    ),
    "near_left_out": (
        "This page lists the {0} most similar of {1}. In the library, kept_near_matches() gives them all.",
        "本页列出 {1} 篇中最相似的 {0} 篇。完整清单可用库函数 kept_near_matches() 获得。",
    ),
    "near": ("Near ", "近似于 "),
    "kept_too": ("Kept too", "同样保留"),
    "original": ("Original", "原文"),
    "differences": ("What differs, in order", "逐处差异"),
    "more_differences": (
        "These are the first {0} of {1} differences. `simindex compare KEPT OTHER --report pair.html` shows all.",
        "以上是 {1} 处差异中的前 {0} 处。用 `simindex compare 保留的id 另一个id --report pair.html` 可查看全部。",
    ),
    "against": ("where the other has", "对方此处为"),
    "nothing": ("(nothing)", "（无）"),
    "reason_none": ("A copy: the original says all that it says", "是副本：原文包含了它的全部内容"),
    "reason_figure": ("A figure of its own", "数字不同"),
    "reason_name": ("A name or word of its own", "名称或词语不同"),
    "reason_negation": ("A negation differs", "否定词不同"),
    "reason_alternative": ("An opposite, or another unit or sign", "反义词、单位或符号不同"),
    "reason_order": ("Words in other places", "词序不同"),
    "reason_passage": ("A passage of its own", "有独有的段落"),
    "reason_wording": ("Other wording", "措辞不同"),
    "reason_quoted": ("Quoted by the other", "被对方引用"),
    "search": ("Search names and text", "搜索名称和正文"),
    "sort": ("Sort", "排序"),
    "by_weakest": ("Weakest match first", "相似度最低的在前"),
    "by_size": ("Most duplicates first", "重复最多的在前"),
    "by_copied": ("Most copied first", "复制比最高的在前"),
    "by_name": ("By name", "按名称"),
    "between": ("Similarity", "相似度"),
    "expand": ("Open all", "全部展开"),
    "shown": ("shown", "项"),
    "kept": ("Kept", "保留"),
    "dropped": ("Dropped", "删除"),
    "cluster_facts": ("{0} dropped · weakest {1}", "删除 {0} 篇 · 最低 {1}"),
    "pair_facts": ("Jaccard {0} · distance {1}", "Jaccard {0} · 距离 {1}"),
    "contained": (" · contained {0}", " · 包含 {0}"),
    "same": ("The same wording.", "文字相同。"),
    "more": ("and {0} more", "另有 {0} 篇"),
    "left_out": (
        "This page lists {0} of {1} duplicates, the weakest and those of the largest clusters, and shows the "
        "texts of {2}. A .csv, .jsonl or .parquet report lists them all, and `simindex compare` takes any two ids.",
        "本页列出 {1} 篇重复文档中的 {0} 篇（相似度最低的和最大的重复组），并显示其中 {2} 篇的正文。"
        "完整清单请使用 .csv、.jsonl 或 .parquet 报告；`simindex compare` 可比较任意两个 id。",
    ),
    "settings": ("Settings", "设置"),
    "skipped": ("Not read ({0})", "未能读取（{0}）"),
    "uncleaned": ("Carried over with their duplicates ({0})", "未能去重，已原样复制（{0}）"),
    "leaks": ("Test files", "测试集文件"),
    "leak_file": ("File", "文件"),
    "leak_items": ("Items", "题目"),
    "leak_leaked": ("Items leaked", "泄漏的题目"),
    "leak_dropped": ("Documents dropped", "删除的文档"),
    "whole_documents_only": (
        "Only whole documents were compared. --contained also finds a text inside a longer one.",
        "仅比较了整篇文档。使用 --contained 还可找出包含在较长文档中的文本。",
    ),
    "strip_title": ("Repeated passages", "重复段落报告"),
    "cuts": ("Cuts", "删除处数"),
    "changed": ("Documents cut", "有删改的文档"),
    "emptied": ("With nothing left", "整篇删除"),
    "no_repeats": ("No repeated passage was found.", "未发现重复段落。"),
    "by_saved": ("Most text saved first", "节省最多的在前"),
    "by_cuts": ("Most cuts first", "次数最多的在前"),
    "passage_facts": ("{0} · cuts: {1}", "{0} · {1} 处"),
    "stays_in": ("It stays in ", "保留于 "),
    "stays_nowhere": ("No copy stays.", "不保留任何一份。"),
    "more_cuts": ("and {0} more", "另有 {0} 处"),
    "passages_left_out": (
        "This page lists the {0} passages that save most, which make {1} of {2} cuts. "
        "A .csv, .jsonl or .parquet report lists them all.",
        "本页列出节省最多的 {0} 个段落，占 {2} 处中的 {1} 处。完整清单请使用 .csv、.jsonl 或 .parquet 报告。",
    ),
    "uneditable": (
        "With repeats that stay, because their format cannot be edited ({0})",
        "格式无法编辑，重复内容原样保留（{0}）",
    ),
    "check_title": ("Paper check", "论文查重报告"),
    "copied": ("Copied", "总文字复制比"),
    "largest": ("Largest single source", "单篇最大"),
    "uncited": ("Without quotations and references", "去除引用"),
    "boilerplate": ("Boilerplate", "通用文本"),
    "jaccard": ("Jaccard", "Jaccard 相似度"),
    "distance": ("SimHash distance", "SimHash 距离"),
    "shared": ("Shared shingles", "相同片段数"),
    "no_verdict": (
        "This report shows shared wording. Whether it was used properly is for a reader to judge.",
        "本报告只列出相同的文字，引用是否得当请由读者判断。",
    ),
    "searched": (
        "Searched {0} documents and {1} other papers of the batch. Could not be read: {2} sources, {3} papers. "
        "The index was built with {4}.",
        "比对范围：{0} 篇文档，同批次其他论文 {1} 篇。未能读取：来源 {2} 个，论文 {3} 篇。索引设置：{4}。",
    ),
    "disguises": (
        "Seen through: {0} invisible characters inside words, and {1} words with look-alike letters.",
        "已识别：文字中夹有 {0} 个不可见字符，{1} 个单词混用了形近字母。",
    ),
    "sources": ("Sources", "相似来源"),
    "no_sources": ("No shared passage was found.", "未发现相同段落。"),
    "source_facts": ("overlap {0} · passages: {1}", "重合 {0} · {1} 处"),
    "also_in": ("Also in: ", "亦见于："),
    "boilerplate_help": ("Text that five or more sources share.", "五个及以上来源共有的文字。"),
    "remainder": (
        "Without {0}, which is nearly the whole paper: {1} copied",
        "{0} 与本文几乎相同，排除后复制比为 {1}",
    ),
    "click": ("Click a passage to see its source here.", "点击标色段落，在此查看来源原文。"),
    "passages": ("Passages beside their sources", "段落对照"),
    "paper": ("Paper", "论文"),
    "page": ("page {0}", "第 {0} 页"),
    "edits": ("Underlined words differ between the two.", "带下划线的文字为两者不同之处。"),
    "overview_title": ("Paper check: overview", "论文查重总览"),
    "papers": ("Papers", "论文"),
    "with_passages": ("With shared passages", "含相同段落"),
    "top_source": ("First source", "首要来源"),
}


class Wording:
    """Call it with a key, and the values for the phrase's blanks."""

    def __init__(self, language: str | None) -> None:
        names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
        system = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
        self.language = language or ("zh" if system.lower().startswith(("zh", "chinese")) else "en")

    def __call__(self, key: str, *values: object) -> str:
        blanks = (f"{value:,}" if isinstance(value, int) else value for value in values)
        return _WORDS[key][LANGUAGES.index(self.language)].format(*blanks)

    def note(self, note: Note) -> str:
        return note.in_language(self.language)

    def skip(self, skip: Skip) -> str:
        return f"{skip.place}: {skip.reason_in(self.language)}"
