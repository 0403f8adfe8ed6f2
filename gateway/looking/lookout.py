"""Whether a question gets a second look, and from which model."""

from gateway.answering.model import Model
from gateway.answering.models import Models
from gateway.domain.question import Question
from gateway.looking.look import Terms
from gateway.settings import EXTRACTIVE, Settings


class Lookout:
    def __init__(self, settings: Settings, writers: Models) -> None:
        self._settings, choice = settings, settings.second_look.model
        # A model of its own has the limits of [model], and none of its fallbacks.
        own = choice and Models(settings.model.model_copy(update={**dict(choice), "fallbacks": ()}))
        self.models, self.has_own = own or writers, own is not None

    def terms(self, question: Question, writer: Model) -> Terms | None:
        """Sources that came with a model of their own were meant for that model alone."""
        settings = self._settings.second_look
        mode = settings.answers if question.draft is None else settings.drafts if question.second_look else "off"
        if mode == "off":
            return None
        model = writer if question.model else self.models.configured
        if model.name == EXTRACTIVE:
            return None
        section = "second_look.model" if self.has_own else "model"
        return Terms(model, mode == "all", settings.timeout_seconds, self._settings.model.context_tokens, section)
