from iaticloud.console.subcommands import CommandGroup, Subcommands
from reference_pipeline.pipeline import arguments as pipeline
from reference_pipeline.pipeline import catalogue_commands as catalogue


class Command(CommandGroup):
    help = "Load a catalogue, resolve reference lists against it, and report on the results."

    def add_subcommands(self, subcommands: Subcommands) -> None:
        catalogue.add_subcommands(subcommands)
        pipeline.add_subcommands(subcommands)
