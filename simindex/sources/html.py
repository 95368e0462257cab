"""The main text of a web page."""

from simindex.sources.documents import Parsed


def parse(page: str, extractor: str) -> Parsed:
    if extractor == "fast":
        from resiliparse.extract.html2text import extract_plain_text

        return Parsed(extract_plain_text(page, main_content=True, list_bullets=False, alt_texts=False))
    import trafilatura

    return Parsed(trafilatura.extract(page, include_comments=False) or "")
