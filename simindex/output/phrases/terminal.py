"""The words of the summaries."""

TERMINAL = {
    "and_more": ("{0} and {1} more", "{0}，另有 {1} 个"),
    "more_lines": ("  ... and {0} more: {1}.", "  ……另有 {0} 个：{1}。"),
    "note_line": ("Note: {0}.", "注意：{0}。"),
    "settings_line": ("Settings: {0}", "设置：{0}"),
    "error_line": ("Error: {0}", "错误：{0}"),
    # What was not read
    "skipped_line": ("Skipped {0}: {1}.", "跳过 {0} 个：{1}。"),
    "not_read": ("Not read: {0}", "未能读取：{0}"),
    "not_read_alike": ("Not read: {0} ({1}), such as {2}", "未能读取：{0} 个（{1}），如 {2}"),
    "info_lists": ("`simindex info` lists them all", "`simindex info` 可全部列出"),
    "report_lists": ("an HTML --report lists more", "HTML 报告（--report）会列出更多"),
    "none_compared": ("none of these was compared", "均未参与比较"),
    "kind_empty": ("empty", "空文件"),
    "kind_binary": ("binary", "非文本"),
    "kind_unreadable": ("unreadable", "无法读取"),
    "kind_unsupported": ("unsupported", "不支持"),
    "kind_bad record": ("bad record", "记录有误"),
    "kind_no text field": ("no text field", "没有文字字段"),
    "kind_password": ("password", "有密码"),
    "kind_scanned": ("scanned", "扫描件"),
    "kind_too large": ("too large", "过大"),
    "kind_partial": ("partial", "部分读取"),
    "kind_note": ("note", "备注"),
    # The index
    "holds": ("The index holds {0:document} in {1}.", "索引共有 {0} 篇文档，占用 {1}。"),
    "indexed": (
        "Indexed {0:document} in {1:.1f} s. Files: {2} added, {3} changed, {4} removed, {5} unchanged.",
        "已索引 {0} 篇文档，用时 {1:.1f} 秒。文件：新增 {2}，修改 {3}，删除 {4}，未变 {5}。",
    ),
    "read": ("Read {0:document} in {1:.1f} s.", "已读取 {0} 篇文档，用时 {1:.1f} 秒。"),
    "exported": ("Exported {0:document}.", "已导出 {0} 篇文档。"),
    "removed": (
        "Removed {0:document}. `simindex compact` erases their text from the disk.",
        "已移除 {0} 篇文档。`simindex compact` 可从磁盘上清除其文字。",
    ),
    "info_index": ("Index      {0} (format {1})", "索引  {0}（格式 {1}）"),
    "info_recipe": (
        "Recipe     {0} bits, {1}, shingles of {2}, {3} HTML{4}",
        "参数  {0} 位，{1}，片段长度 {2}，HTML {3}{4}",
    ),
    "info_dictionary": (", {0:dictionary word}", "，词典 {0} 词"),
    "info_documents": ("Documents  {0} in {1:segment}, {2} of text", "文档  {0} 篇，分 {1} 段，文本 {2}"),
    "info_with_marks": ("Size       {0}, with passage marks", "大小  {0}，含段落标记"),
    "info_without_marks": ("Size       {0}, without passage marks", "大小  {0}，不含段落标记"),
    "info_source": ("Source     {0}: {1}, {2:file} {3}", "来源  {0}：{1}，{2} 个文件 {3}"),
    "sound": ("The index is sound.", "索引完好。"),
    "repaired": ("repaired", "已修复"),
    "repairable": ("--repair rebuilds it", "可用 --repair 重建"),
    "lost": ("restore it from a backup, or build a new index", "请从备份恢复，或重建索引"),
    # query and compare
    "matches": ("{0}: {1:match}", "{0}：{1} 篇相似"),
    "match_columns": ("distance|jaccard|document", "距离|Jaccard|文档"),
    "empty_index": ("{0}: no match. The index is empty.", "{0}：没有相似文档。索引为空。"),
    "too_little": (
        "{0}: no match. The nearest document is at distance {1}, but shares too little wording.",
        "{0}：没有相似文档。最近的文档距离为 {1}，但相同的文字太少。",
    ),
    "too_far": (
        "{0}: no match. The nearest document is at distance {1} (searched up to {2}).",
        "{0}：没有相似文档。最近的文档距离为 {1}（搜索范围 {2}）。",
    ),
    "shares_passages": (
        "  It does share passages with the corpus: `simindex check` shows them.",
        "  但它与语料有相同的段落，可用 `simindex check` 查看。",
    ),
    "comparison": (
        "copied           {0:.2f}\njaccard          {1}\ndistance         {2}\nshared shingles  {3}\n"
        "similar          {4}\nreworded         {5:.2f}",
        "复制比      {0:.2f}\nJaccard     {1}\n距离        {2}\n相同片段数  {3}\n相似        {4}\n疑似改写    {5:.2f}",
    ),
    "yes": ("yes", "是"),
    "no": ("no", "否"),
    # check
    "copied_line": ("{0}: {1} copied, of {2:token}", "{0}：总文字复制比 {1}，正文 {2} 字词"),
    "reworded_line": ("{0} more is reworded, which does not count as copied", "另有 {0} 疑似改写，不计入总文字复制比"),
    "other_figures": (
        "largest single source {0}, without quotations {1}, boilerplate {2}",
        "单篇最大 {0}，去除引用 {1}，通用文本 {2}",
    ),
    "source_columns": ("copied|overlap|reworded|passages|source", "复制比|重合|疑似改写|段落数|来源"),
    "also_in_line": (" (also in {0})", "（亦见于 {0}）"),
    "not_counted_line": ("Not counted, in tokens: {0}. With those, {1}.", "未计入的字词：{0}。若计入则为 {1}。"),
    "own_files_line": ("By the same author, so no sources: {0}.", "同一作者的文件，不算作来源：{0}。"),
    "disguises": (
        "Seen through: {0:invisible character}, {1:word} with look-alike letters.",
        "已识别：文字中夹有 {0} 个不可见字符，{1} 个单词混用了形近字母。",
    ),
    "searched": (
        "Searched {0:indexed document} and {1:other paper}; {2:source} and {3:paper} could not be read.",
        "比对范围：索引中 {0} 篇文档，同批次其他论文 {1} 篇。未能读取：来源 {2} 个，论文 {3} 篇。",
    ),
    "pairs_line": ("Pairs of authors, by what they share:", "文字相同的作者，按相同字词数排列："),
    "pair_columns": ("tokens|of the first|of the second|reworded|authors", "字词数|占前者|占后者|疑似改写|作者"),
    "group_line": ("A group of {0}: {1}", "{0} 人的团体：{1}"),
    "template_line": (
        "The template, which counts for nobody (--count-block counts a block after all):",
        "模板，不计入任何人的比例（可用 --count-block 计入某段）：",
    ),
    "block_columns": ("block|authors|tokens|text", "编号|人数|字词数|文字"),
    "nothing_readable_line": ("Handed in nothing readable: {0}", "没有可读取文件的作者：{0}"),
    # dedup and strip
    "dedup_totals": (
        "{0:document}, {1:cluster}, {2:duplicate}, {3} to save",
        "{0} 篇文档，{1} 个重复组，{2} 篇重复，可节省 {3}",
    ),
    "largest_clusters": ("Largest clusters:", "最大的重复组："),
    "cluster_columns": ("duplicates|text|weakest|kept", "重复数|文本|最低相似度|保留"),
    "kept_near": (
        "Kept {0:near match} for saying something else. An HTML --report shows why; --rule jaccard{1} drops those too.",
        "保留了 {0} 篇含有不同内容的近似文档。HTML 报告（--report）会说明原因；--rule jaccard{1} 会一并删除。",
    ),
    "added": ("Added {0:document} to the archive.", "已向存档加入 {0} 篇文档。"),
    "whole_documents_line": (
        "Compared whole documents only. To find a text inside a longer one, give --contained 0.8.",
        "仅比较了整篇文档。要找出包含在较长文档中的文本，请加 --contained 0.8。",
    ),
    "leak_columns": ("items|leaked|documents dropped|test file", "题目|泄漏|删除的文档|测试集文件"),
    "strip_totals": (
        "{0:document}, {1:cut}, {2} changed, {3} of them dropped with nothing left, {4} to save",
        "{0} 篇文档，删除 {1} 处，涉及 {2} 篇，其中 {3} 篇整篇删除，可节省 {4}",
    ),
    "saving_most": ("Passages that save most:", "节省最多的段落："),
    "passage_columns": ("cuts|text|passage", "处数|文本|段落"),
    "uneditable_line": (
        "PDF, Word, HTML and the like cannot be edited, so {0:document} with repeats can only be carried over "
        "unchanged: {1}.",
        "PDF、Word、HTML 等格式无法编辑，{0} 篇含重复内容的文档只能原样复制：{1}。",
    ),
    "uncleaned_duplicates": (
        "{0:file} could not be cleaned, and went to the output with any duplicates:",
        "{0} 个文件未能去重，已原样复制：",
    ),
    "uncleaned_repeats": (
        "{0:file} could not be cleaned, and went to the output with any repeats:",
        "{0} 个文件未能删除重复段落，已原样复制：",
    ),
    # collect
    "saved": ("Saved {0:page}; {1} saved earlier; {2} failed.", "已保存 {0} 个页面，此前已保存 {1} 个，失败 {2} 个。"),
    "unvisited": (
        "{0:link} not followed: raise --max-pages and run again.",
        "还有 {0} 个链接未访问，请调大 --max-pages 后重新运行。",
    ),
}
