"""Which measurement a filing with no id joins, or which id it gets."""

import uuid
from collections.abc import Iterator

from measure_widget.model.identity import identity_of, same_folder, slugify
from measure_widget.model.run import Run
from measure_widget.store.writer import Writer


class Naming:
    """A filing joins the measurement whose latest run has its title, query and folder.

    The latest run on the filing's own branch counts too.
    """

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._filed: dict[tuple[str, str | None], str] = {}
        """What this transaction has filed where, which the store may not say yet."""

    def remember(self, run: Run) -> None:
        if len(self._writer.changed) == 1:  # All else has been saved.
            self._filed.clear()
        self._filed[identity_of(run.title, run.query), run.provenance.folder] = run.id

    def id_for(self, run: Run) -> tuple[str, str | None]:
        """Also gives the measurement that it would have joined, but for its folder."""
        identity, folder = identity_of(run.title, run.query), run.provenance.folder
        if (slug := self._filed.get((identity, folder))) and self._fits(slug, run):
            return slug, None
        rows = self._writer.with_identity(identity)
        for row in sorted(rows, key=lambda row: row.folder != folder):
            if same_folder(row.folder, folder):
                self._writer.read_row(row)
                if row.slug not in self._writer.changed or self._fits(row.slug, run):
                    return row.slug, None
        slug = next(it for it in _candidates(run.title, identity) if self._fits(it, run))
        elsewhere = [row.slug for row in rows if not same_folder(row.folder, folder)]
        is_new = self._writer.read(slug) is None
        return slug, elsewhere[0] if elsewhere and is_new else None

    def existing(self, title: str, query: str | None) -> Run | None:
        """The latest run of the measurement that has this title and query now."""
        identity = identity_of(title, query)
        slugs = [self._filed.get((identity, None))]
        slugs += (row.slug for row in self._writer.with_identity(identity))
        summaries = filter(None, map(self._writer.read, filter(None, slugs)))
        latest = filter(None, (summary.newest() for summary in summaries))
        return next((run for run in latest if identity_of(run.title, run.query) == identity), None)

    def _fits(self, slug: str, run: Run) -> bool:
        """Whether the id is free, or its measurement is the one to join."""
        if (summary := self._writer.read(slug)) is None:
            return True
        return any(
            earlier
            and identity_of(earlier.title, earlier.query) == identity_of(run.title, run.query)
            and same_folder(earlier.provenance.folder, run.provenance.folder)
            for earlier in (summary.newest(), summary.latest(run.branch or ""))
        )


def _candidates(title: str, identity: str) -> Iterator[str]:
    slug = slugify(title)
    yield slug
    yield from (f"{slug}-{suffix}" for suffix in (2, 3, 4, 5, identity[:6]))
    while True:
        yield f"{slug}-{uuid.uuid4().hex[:6]}"
