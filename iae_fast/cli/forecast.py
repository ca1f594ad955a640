"""`iae-fast forecast`."""

import iae_fast
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Age, Cluster, Json, ModelPath, Threads
from iae_fast.cli.input_flags import with_read_options
from iae_fast.cli.outputs import check_table_outputs
from iae_fast.cli.query_flags import After, AllSources, At, CascadeFiles, Output, Running, Sources, Within, give_answer
from iae_fast.read.options import ReadOptions


@with_read_options
def forecast(
    model: ModelPath,
    *,
    source: Sources = None,
    after: After = None,
    cascades: CascadeFiles = None,
    all_sources: AllSources = False,
    running: Running = False,
    at: At = None,
    age: Age = None,
    within: Within = None,
    output: Output = None,
    json: Json = False,
    threads: Threads = None,
    cluster: Cluster = None,
    options: ReadOptions,
) -> None:
    """Predict how many more users will share each message, the furthest-going first.

    \b
    Examples:
      iae-fast forecast model.iae --running --within 24h
      iae-fast forecast model.iae --cascades today.csv --age 1h
      iae-fast forecast model.iae --all-sources -o reach.csv
    """
    check_table_outputs([output], [model, *(cascades or ())])
    with progress_bars():
        table = iae_fast.load(model).forecast(
            source or None,
            after=after or (),
            cascades=cascades or None,
            all_sources=all_sources,
            running=running,
            at=at,
            age=age,
            within=within,
            threads=threads,
            cluster=cluster,
            options=options,
        )
    give_answer([table], output, json)
