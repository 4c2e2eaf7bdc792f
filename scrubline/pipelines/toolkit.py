"""The pipelines of one policy and key, each set up on first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from scrubline.keys import Keys
from scrubline.pipelines.people import People, read_id_map
from scrubline.policy import Policy
from scrubline.subjects import Pseudonyms

if TYPE_CHECKING:
    from scrubline.pipelines.dicom import DicomPipeline
    from scrubline.pipelines.image import ImagePipeline
    from scrubline.pipelines.text import TextPipeline


class Toolkit:
    def __init__(self, policy: Policy, keys: Keys) -> None:
        self.policy = policy
        self.keys = keys
        self.pseudonyms = Pseudonyms(keys, read_id_map(policy))
        self.people = People(policy)

    def __reduce__(self) -> tuple[type, tuple[Policy, Keys]]:
        return Toolkit, (self.policy, self.keys)

    @cached_property
    def text(self) -> "TextPipeline":
        from scrubline.pipelines.text import TextPipeline

        return TextPipeline(self.policy, self.keys, self.pseudonyms, lambda data: self.image.scrub(data).content)

    @cached_property
    def image(self) -> "ImagePipeline":
        from scrubline.pipelines.image import ImagePipeline

        return ImagePipeline(self.policy, self.text)

    @cached_property
    def dicom(self) -> "DicomPipeline":
        from scrubline.pipelines.dicom import DicomPipeline

        return DicomPipeline(self.policy, self.pseudonyms, self.people, self.text)
