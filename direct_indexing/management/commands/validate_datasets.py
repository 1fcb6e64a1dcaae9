from typing import Any

from direct_indexing.quality import validating
from iaticloud.console.commands import ProductCommand


class Command(ProductCommand):
    help = "Validate the indexed files that have changed, as the workers do while they run."
    reads_the_index = True

    def handle(self, *args: Any, **options: Any) -> None:
        validated = validating.validate_now(validating.unvalidated())
        self.stdout.write(f"Files validated: {validated:,}.")
        if validating.unshown().exists():
            self.stdout.write("The dataset core does not show them yet. Run this again once indexing has finished.")
