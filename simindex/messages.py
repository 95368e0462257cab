"""Why something was not read, and the notes on a result. Each has a code, and its wording in every language."""

from typing import NamedTuple, Self

LANGUAGES = ("en", "zh")

# Kinds sort the reasons into a few heaps, to count by.
EMPTY, BINARY, UNREADABLE, UNSUPPORTED = "empty", "binary", "unreadable", "unsupported"
BAD_RECORD, NO_FIELD, PASSWORD, SCANNED = "bad record", "no text field", "password", "scanned"
TOO_LARGE, PARTIAL, NOTE = "too large", "partial", "note"


class Message(NamedTuple):
    kind: str
    en: str
    zh: str


MESSAGES = {
    # Files
    "empty": Message(EMPTY, "is empty", "文件为空"),
    "no_text": Message(EMPTY, "has no text", "没有文字"),
    "system_error": Message(UNREADABLE, "cannot be read: {0}", "无法读取：{0}"),
    "special_file": Message(UNSUPPORTED, "is a pipe, socket or device, not a file", "是管道、套接字或设备，不是文件"),
    "odd_key": Message(UNSUPPORTED, "has two slashes in a row in its key: rename it", "对象名中有连续的斜杠，请改名"),
    "damaged": Message(
        UNREADABLE, "is damaged or cut short ({0}): get a fresh copy", "已损坏或不完整（{0}），请重新获取"
    ),
    "broken": Message(
        UNREADABLE, "is broken or cut short ({0}): get a fresh copy", "无法解析或不完整（{0}），请重新获取"
    ),
    "read_otherwise": Message(
        UNREADABLE,
        "has damaged characters, so its cuts cannot be placed: save it as UTF-8",
        "含有损坏的字符，无法定位要删除的文字，请另存为 UTF-8",
    ),
    "parser_lost": Message(UNREADABLE, "its parser {0}: save a fresh copy of it", "解析失败（{0}），请另存一份"),
    "binary": Message(
        BINARY,
        "is binary, not text (if it is UTF-16, give --encoding utf-16-le)",
        "是二进制文件（若为 UTF-16 文本，请加 --encoding utf-16-le）",
    ),
    "unknown_encoding": Message(
        UNREADABLE,
        "has damaged text, or is in an encoding that cannot be told: give --encoding, such as gb18030",
        "文字已损坏或无法判断编码，请用 --encoding 指定，如 gb18030",
    ),
    "password": Message(
        PASSWORD, "is protected by a password: save a copy without it", "有密码保护，请另存为无密码的文件"
    ),
    "known_binary": Message(BINARY, "is a {0} file, not text", "是 {0} 文件，不是文本"),
    "picture": Message(BINARY, "is a picture: --ocr reads the text in it", "是图片，加 --ocr 可识别其中的文字"),
    "scan": Message(SCANNED, "is a scan without text: --ocr reads it", "是没有文字的扫描件，加 --ocr 可识别"),
    "only_pictures": Message(SCANNED, "holds only pictures: --ocr reads them", "只含图片，加 --ocr 可识别"),
    "garbled_font": Message(
        SCANNED,
        "has a font that does not say which characters it draws: --ocr reads it",
        "字体缺少字符映射，提取出的是乱码，加 --ocr 可识别",
    ),
    "outlined_text": Message(
        SCANNED,
        "has only drawings, or text drawn as outlines: --ocr reads it",
        "只有图形或已转为轮廓的文字，加 --ocr 可识别",
    ),
    "no_words_found": Message(SCANNED, "holds only pictures, in which OCR found no text", "只含图片，其中未识别出文字"),
    "only_hidden": Message(UNSUPPORTED, "has only hidden text, of {0} characters", "只有隐藏文字，共 {0} 个字符"),
    "only_frame": Message(
        UNSUPPORTED,
        "has only a site's frame around links or scripts: save the article's page",
        "只有网站框架、链接或脚本，请保存文章所在的页面",
    ),
    # Formats that are not read
    "other_office": Message(
        UNSUPPORTED,
        "is an Office file other than Word's, PowerPoint's or one named .xls: save it as PDF, or a workbook as .xlsx",
        "是 Word、PowerPoint 和 .xls 以外的 Office 文件，请另存为 PDF；工作簿请另存为 .xlsx",
    ),
    "old_feather": Message(
        UNSUPPORTED, "is Feather of version 1: save it again, as version 2", "是第 1 版 Feather 文件，请另存为第 2 版"
    ),
    "caj": Message(
        UNSUPPORTED, "is a CAJ file: print it to PDF in CAJViewer", "是 CAJ 文件，请在 CAJViewer 中打印为 PDF"
    ),
    "rar": Message(UNSUPPORTED, "is a RAR archive: unpack it, or pack it as ZIP", "是 RAR 压缩包，请解压或改为 ZIP"),
    "7z": Message(UNSUPPORTED, "is a 7-Zip archive: unpack it, or pack it as ZIP", "是 7-Zip 压缩包，请解压或改为 ZIP"),
    "not_word": Message(
        UNSUPPORTED,
        "is not a Word document: save it as .docx, PDF or CSV, or name an archive .zip",
        "不是 Word 文档，请另存为 .docx、PDF 或 CSV；压缩包请以 .zip 结尾",
    ),
    "workbook": Message(
        UNSUPPORTED,
        "is an Excel workbook, which simindex only reads: save it as CSV",
        "是 Excel 工作簿，只能读取，请另存为 CSV",
    ),
    # Archives
    "locked_member": Message(PASSWORD, "is protected by a password: unpack the archive first", "有密码保护，请先解压"),
    "zip_method": Message(
        UNSUPPORTED,
        "is packed with {0}, which simindex cannot unpack: unpack the archive first",
        "使用 {0} 压缩，无法读取，请先解压",
    ),
    # Limits
    "too_large": Message(TOO_LARGE, "is larger than {0} MiB: split it", "大于 {0} MiB，请拆分"),
    "many_frames": Message(TOO_LARGE, "has more than {0} pages: split it", "超过 {0} 页，请拆分"),
    "long_line": Message(
        TOO_LARGE, "has a line of over {0} MiB: put one record on each line", "有一行超过 {0} MiB，请每行放一条记录"
    ),
    "unpacks_too_far": Message(
        TOO_LARGE,
        "unpacks to over {0} times its size: unpack it yourself if you trust it",
        "解压后超过原大小的 {0} 倍，如确认可信请自行解压",
    ),
    "too_deep": Message(TOO_LARGE, "is packed more than {0} levels deep: unpack it", "压缩超过 {0} 层，请先解压"),
    # Records
    "no_field": Message(
        NO_FIELD,
        "has no text in a field {0}: choose --text-field from its fields ({1})",
        "字段 {0} 中没有文字，请用 --text-field 从这些字段中选择：{1}",
    ),
    "chat_fields": Message(
        NO_FIELD,
        "has no text in a field {0}, but holds chats or instructions: give {1}",
        "字段 {0} 中没有文字，但这是对话或指令数据，请加 {1}",
    ),
    "two_columns": Message(NO_FIELD, "has two columns named {0}: rename one", "有两列都叫 {0}，请改名"),
    "record_lacks_field": Message(BAD_RECORD, "has no text in a field {0}", "字段 {0} 中没有文字"),
    "not_a_record": Message(BAD_RECORD, "bad record: not an object with fields", "记录有误：不是带字段的对象"),
    "bad_json": Message(
        BAD_RECORD, "bad record: not valid JSON ({0}, column {1})", "记录有误：不是有效的 JSON（{0}，第 {1} 列）"
    ),
    "cut_json": Message(
        BAD_RECORD,
        "bad record: not valid JSON ({0}, column {1}), so the file may be cut short",
        "记录有误：不是有效的 JSON（{0}，第 {1} 列），文件可能不完整",
    ),
    "json_too_deep": Message(
        BAD_RECORD, "bad record: nested too deeply, or a number is too long", "记录有误：嵌套过深或数字过长"
    ),
    "extra_cells": Message(
        BAD_RECORD,
        "bad record: {0} cells under {1} headings: quote the text",
        "记录有误：{1} 个表头下有 {0} 个单元格，请给文字加引号",
    ),
    "stray_quote": Message(
        BAD_RECORD,
        "bad record: a quotation mark is out of place by line {0} ({1})",
        "记录有误：第 {0} 行或之前的引号位置不对（{1}）",
    ),
    # The web
    "not_a_page": Message(UNSUPPORTED, "is an HTTP {0} answer, not a page", "是 HTTP {0} 应答，不是页面"),
    "not_a_document": Message(UNSUPPORTED, "is {0}, not a document", "类型为 {0}，不是文档"),
    "unknown_host": Message(UNREADABLE, "the name {0} does not resolve", "无法解析域名 {0}"),
    "private_address": Message(
        UNSUPPORTED,
        "leads from a public site to a private address, and was not followed",
        "从公网站点指向内网地址，未访问",
    ),
    "many_redirects": Message(UNREADABLE, "redirects more than {0} times", "重定向超过 {0} 次"),
    "robots_forbid": Message(UNSUPPORTED, "is forbidden by the site's robots.txt", "站点的 robots.txt 禁止访问"),
    "bad_address": Message(UNSUPPORTED, "is not a valid address, or redirects to none", "地址无效，或重定向到无效地址"),
    "asked_to_wait": Message(
        UNREADABLE, "the site asks to wait {0} seconds: run again later", "站点要求等待 {0} 秒，请稍后再试"
    ),
    "interrupted": Message(UNREADABLE, "was interrupted", "已中断"),
    "not_fetched": Message(UNREADABLE, "cannot be fetched: {0}", "无法获取：{0}"),
    "large_answer": Message(TOO_LARGE, "is larger than {0} MiB", "大于 {0} MiB"),
    "slow_answer": Message(UNREADABLE, "took more than {0} seconds", "耗时超过 {0} 秒"),
    "broken_sitemap": Message(UNREADABLE, "is a broken sitemap ({0})", "站点地图有误（{0}）"),
    "search_limited": Message(
        UNREADABLE,
        "limits requests (HTTP 429): run again later, or add this machine to `pass_ip` in limiter.toml",
        "限制了请求频率（HTTP 429），请稍后再试，或在 limiter.toml 的 `pass_ip` 中加入本机",
    ),
    "http_status": Message(UNREADABLE, "answers HTTP {0}", "返回 HTTP {0}"),
    "search_without_json": Message(
        UNREADABLE,
        "gave no JSON (HTTP {0}): add `json` to `search.formats` in its settings.yml",
        "未返回 JSON（HTTP {0}），请在 settings.yml 的 `search.formats` 中加入 `json`",
    ),
    "engines_failed": Message(
        UNREADABLE,
        "found nothing, and engines failed ({0}): run again later",
        "没有结果，且搜索引擎出错（{0}），请稍后再试",
    ),
    "not_http": Message(UNSUPPORTED, "is not an http or https address", "不是 http 或 https 地址"),
    "redirect_not_http": Message(
        UNSUPPORTED, "redirects to what is not an http or https address", "重定向到的不是 http 或 https 地址"
    ),
    "robots_down": Message(
        UNREADABLE,
        "its robots.txt answers HTTP {0}, which forbids everything",
        "其 robots.txt 返回 HTTP {0}，视为禁止访问",
    ),
    "robots_slow": Message(
        UNREADABLE, "its robots.txt asks for {0} seconds between pages", "其 robots.txt 要求每页间隔 {0} 秒"
    ),
    # Read in part
    "scanned_pages": Message(
        PARTIAL, "scanned pages were not read ({0}): --ocr reads them", "第 {0} 页是扫描图片，未能读取，加 --ocr 可识别"
    ),
    "garbled_pages": Message(
        PARTIAL,
        "pages in a garbled font were not read ({0}): --ocr reads them",
        "第 {0} 页的字体是乱码，未能读取，加 --ocr 可识别",
    ),
    "outlined_pages": Message(
        PARTIAL,
        "pages of drawings or outlined text were not read ({0}): --ocr reads them",
        "第 {0} 页是图形或已转为轮廓的文字，未能读取，加 --ocr 可识别",
    ),
    "much_in_pictures": Message(
        PARTIAL,
        "much of it is pictures, which were not read (near page {0}): --ocr reads them",
        "大量内容是图片（约第 {0} 页），未能读取，加 --ocr 可识别",
    ),
    "wordless_pictures": Message(
        PARTIAL,
        "much of it is pictures with hardly any text (near page {0})",
        "大量内容是几乎没有文字的图片（约第 {0} 页）",
    ),
    "attachments": Message(
        PARTIAL, "its attachments were not read ({0}): save them as files", "附件未读取（{0}），请另存为文件"
    ),
    "truncated_page": Message(PARTIAL, "the crawler saved only its beginning ({0})", "爬虫只保存了它的开头（{0}）"),
    # Notes
    "some_pictures": Message(
        NOTE,
        "large pictures were not read (near page {0}): --ocr reads text in them",
        "较大的图片未读取（约第 {0} 页），加 --ocr 可识别其中的文字",
    ),
    "hidden_text": Message(
        NOTE, "{0} characters that a reader cannot see were left out", "有 {0} 个读者看不见的字符（隐藏文字），未计入"
    ),
    "earlier_text_stays": Message(NOTE, "its last good text stays in the index", "索引中保留其上次读到的文字"),
    "many_holders": Message(
        NOTE,
        "some passages are in so many documents that not all of those are listed",
        "部分段落见于大量文档，这些文档未全部列出",
    ),
    "no_body": Message(
        NOTE, "it has no text of its own besides its frame and the template", "除去封面、模板等之后没有其他文字"
    ),
    "folders_of_authors": Message(
        NOTE,
        "this looks like a folder for each student: give --author folder, or their drafts count as their sources",
        "看起来每名学生一个文件夹：请加 --author folder，否则本人的草稿也会被算作来源",
    ),
    "without_author": Message(
        NOTE,
        "--author finds no author for {0} of the papers, such as {1}, so each of those counts as by another",
        "--author 无法确定 {0} 篇论文的作者（如 {1}），这些论文各按不同作者处理",
    ),
    "one_author": Message(
        NOTE,
        "all papers are by one author, {0}, so none was compared with another",
        "所有论文的作者都是 {0}，因此未相互比对",
    ),
    # Said during a run
    "short_items": Message(
        NOTE,
        "Test items that are too short to be found: {0}. Give a --min-tokens under {1}, or use `dedup --contained`.",
        "有 {0} 道测试题太短，无法查找。请把 --min-tokens 设为小于 {1}，或改用 `dedup --contained`。",
    ),
    "common_text": Message(NOTE, "Common text is no evidence, such as: {0}", "共有的文字不作为依据，如：{0}"),
    "migrating": Message(
        NOTE,
        "The index is of an earlier format: migrating it from its stored text. Earlier releases cannot read it then.",
        "索引是旧格式，正在根据其保存的文字迁移。迁移后旧版本将无法读取。",
    ),
    "temporary_copy": Message(
        NOTE, "It cannot be written now, so a temporary copy serves this run.", "索引目前不可写，本次使用临时副本。"
    ),
    "added_before": Message(
        NOTE,
        "This batch was added before, so it is compared with the archive as that was then.",
        "这批数据此前已加入，因此与当时的存档比较。",
    ),
    "unmarked_files": Message(
        NOTE,
        "Duplicates that are whole files have no field for --mark, and stay as they are: {0}.",
        "有 {0} 篇重复文档是整个文件，没有可供 --mark 的字段，保持原样。",
    ),
    "changed_files": Message(
        NOTE,
        "Of {0}, files that have changed or gone since its last build take no part: {1}, such as {2}. Build it again,"
        " or run `simindex remove --source {0}`.",
        "{0} 中有 {1} 个文件（如 {2}）在上次构建后已修改或删除，不参与比较。请重新构建，或运行 `simindex remove "
        "--source {0}`。",
    ),
    "scratch_range": Message(
        NOTE,
        "Scratch files need {0} GB, and up to {1} GB if all are duplicates.",
        "临时文件需要 {0} GB；若全部重复，最多需要 {1} GB。",
    ),
    "scratch_size": Message(
        NOTE, "Comparing {0} documents needs {1} GB of scratch files.", "比较 {0} 篇文档需要 {1} GB 临时文件。"
    ),
    "piped_source": Message(NOTE, "Not carried over: {0}, which came through a pipe.", "未复制：{0}，它来自管道。"),
    "not_carried": Message(NOTE, "Not carried over: {0}", "未复制：{0}"),
    "index_growth": Message(NOTE, "The index will grow by about {0} GB.", "索引将增大约 {0} GB。"),
    "textless_rows": Message(NOTE, "Skipped for having no text: {0}.", "因没有文字而跳过：{0} 个。"),
    "new_archive": Message(
        NOTE, "There was no archive at {0}, so an empty one was made.", "{0} 处没有存档，已新建一个空存档。"
    ),
    "nothing_added": Message(
        NOTE,
        "Nothing was added to the archive, because the output is not clean.",
        "输出未能完全去重，因此未向存档加入任何文档。",
    ),
    "adding_marks": Message(
        NOTE,
        "The index has no passage marks yet: adding them from its stored text.",
        "索引还没有段落标记，正在根据其保存的文字添加。",
    ),
    "passing_marks": Message(
        NOTE,
        "The index cannot be written now, so the marks serve this run only.",
        "索引目前不可写，段落标记仅用于本次运行。",
    ),
    # Format 1 kept its reasons as English sentences.
    "as_recorded": Message(NOTE, "{0}", "{0}"),
}


def worded(code: str, details: tuple[str, ...], language: str = "en") -> str:
    wording: str = getattr(MESSAGES[code], language)
    return wording.format(*details)


class Note(str):
    """A note on a result: its English sentence, which can also say itself in another language."""

    code: str
    details: tuple[str, ...]
    about: str

    @classmethod
    def of(cls, code: str, details: tuple[str, ...] = (), about: str = "") -> Self:
        """`about` names the document, where the result has several."""
        note = cls(_about(about, worded(code, details)))
        note.code, note.details, note.about = code, details, about
        return note

    def in_language(self, language: str) -> str:
        return _about(self.about, worded(self.code, self.details, language))


def _about(name: str, sentence: str) -> str:
    return f"{name}: {sentence}" if name else sentence


class Anonymous(str):
    """What stands for a source's name."""

    @classmethod
    def numbered(cls, number: int) -> Self:
        return cls(f"source {number}")

    @property
    def number(self) -> int:
        return int(self.split()[1])
