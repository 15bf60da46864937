"""The study file's keys for its language."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from app.language import Catalogue, Phrase, catalogues
from teaching.errors import InputError
from teaching.settings import Settings, added
from teaching.tasks.kinds import Kind

MAX_PHRASES = 5000


class LanguageSettings(Settings):
    kind: ClassVar[Kind]

    language: Annotated[str, AfterValidator(catalogues.code_of)] = added("en")
    catalogue: str | None = added(None)
    """The name of a .po file. Loading adds its translations to `phrases`."""
    phrases: Annotated[dict[str, Phrase], Field(max_length=MAX_PHRASES)] = added({})

    @model_validator(mode="after")
    def _phrases_can_be_filled(self) -> Self:
        for key, phrase in self.phrases.items():
            if isinstance(phrase, dict) and not "other" in phrase.keys() <= _CATEGORIES:
                raise InputError(
                    f'Give {key!r} as a text, or as plural forms: {{ one = "…", other = "…" }}.'
                )
            for place in catalogues.stray_places(key, phrase):
                raise InputError(f"The translation of {key!r} has {{{place}}}, which it does not.")
        return self

    @cached_property
    def words(self) -> Catalogue:
        return self.words_with(self.phrases)

    def words_with(self, own: Mapping[str, Phrase]) -> Catalogue:
        shipped = catalogues.shipped(self.language, self.kind.name)
        return Catalogue(self.language, {**shipped, **own})


_CATEGORIES = {"zero", "one", "two", "few", "many", "other"}
