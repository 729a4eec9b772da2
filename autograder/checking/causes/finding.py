"""A cause that has been found for a wrong answer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    message: str
    #: The same text for every student with this mistake, so that the class report can count them.
    #: It is needed only if the message is specific to one answer.
    cause: str = ""
    #: The lecture section to reread.
    see: str = ""
    example: str = ""

    @property
    def identity(self) -> str:
        return self.cause or self.message

    def with_another(self, other: "Finding") -> "Finding":
        return Finding(
            message=f"There are two mistakes. (1) {self.message} (2) {other.message}",
            cause=f"(1) {self.identity} (2) {other.identity}",
            see=self.see or other.see,
            example=self.example or other.example,
        )
