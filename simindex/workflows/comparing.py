"""`compare`."""

from simindex.jobs.by_id import paper_or_document
from simindex.jobs.compare import compare
from simindex.jobs.compiling_ahead import FOR_PASSAGES, compiling_ahead
from simindex.jobs.locating import index_folder
from simindex.jobs.papers import files_among
from simindex.options import CompareOptions
from simindex.output.answer import check_answer_file, write_answer
from simindex.output.targets import refuse_bad_reports
from simindex.results import Comparison


@compiling_ahead(FOR_PASSAGES)
def compare_texts(original: object, copy: object, options: CompareOptions) -> Comparison:
    recipe, files = options.recipe(), files_among([original, copy])
    if options.answer:
        check_answer_file(options.answer, files)
    refuse_bad_reports(options.report, files)
    settings = options.read_settings(recipe)
    papers = [
        paper_or_document(text, name, settings, index_folder(options.index), name == "original" and bool(options.index))
        for name, text in (("original", original), ("copy", copy))
    ]
    result = compare(papers[0], papers[1], recipe, options)
    if options.report:
        from simindex.output.reports import write_check_reports

        write_check_reports(result, options.report, options.lang)
    if options.answer:
        write_answer(options.answer, result.copied)
    return result
