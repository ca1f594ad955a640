import subprocess
import sys
from itertools import product

import numpy as np
import pyarrow as pa
import pytest

import iae_fast
from iae_fast.core.history import History
from iae_fast.data.datasets import graph_path, load_dataset
from iae_fast.errors import TrainingError
from iae_fast.methods import NEURAL
from iae_fast.methods.base import Job
from iae_fast.methods.baselines.neural.rankers import TopoLstmRanker
from iae_fast.read.log import read
from iae_fast.runtime.workers import Workers
from iae_fast.settings import Settings
from tests.methods.planted import club_share, clubs, random_map

both = pytest.mark.parametrize("method", NEURAL)
GRAPH = pa.table({"u": ["a", "d", "b", "a", "stranger"], "v": ["c", "a", "d", "a", "b"]})
EDGES = [{"a", "c"}, {"a", "d"}, {"b", "d"}]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def fit(log, method, **settings):
    return iae_fast.fit(log, method, **{"threads": 1, "dim": 16} | settings)


def small_job():
    cascades, users = list("mmmmmmm" + "nnn" + "oooooooo"), list("abcdefg" + "dab" + "hgfedcba")
    times = [0, 2, 2, 5, 9, 10, 11, 20, 21, 27, *range(30, 38)]
    log = read(pa.table({"cascade": cascades, "user": users, "time": times})).cascades
    return Job(History.of(log), Settings(dim=6), Workers(), GRAPH)


def without_torch(*arguments):
    program = "import sys; sys.modules['torch'] = None; from iae_fast.cli import main; main()"
    return subprocess.run([sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True)


def test_without_torch_the_message_gives_the_install_command(tmp_path):
    (tmp_path / "log.csv").write_text("cascade,user\nm,a\nm,b\n")
    done = without_torch("fit", tmp_path / "log.csv", "--method", "dce", "-o", tmp_path / "model")
    assert done.returncode == 1
    assert done.stderr.endswith('dce needs PyTorch. In a clone of iae-fast, run: pip install ".[neural]"\n')


def test_a_saved_model_ranks_without_torch(torch, tmp_path):
    model = fit(clubs(0), "topo-lstm", epochs=1)
    model.save(tmp_path / "model")
    done = without_torch("rank", tmp_path / "model", "--source", "c0u0", "--top", 1)
    assert iae_fast.rank(model, "c0u0")["user"][0].as_py() in done.stdout.split()


@both
def test_a_log_past_the_limit_is_refused_before_training(method):
    log = iae_fast.simulate(cascades=1000, users=20_000, median_size=30)
    with pytest.raises(TrainingError, match=f"{method} would need .* weights for this log, past its limit"):
        iae_fast.fit(log, method, dim=4096)


@both
def test_planted_clubs_are_recovered(torch, method):
    # An untrained dce already is a random projection of who shares cascades with whom.
    assert club_share(fit(clubs(0), method, epochs=0)) < 0.8
    model = fit(clubs(0), method, epochs=40)
    assert club_share(model) > 0.95
    assert model.info()["loss"][-1] < 0.7 * model.info()["loss"][0]


def test_topo_lstm_learns_who_follows_whom(torch):
    def walks(seed, count):
        starts = np.random.default_rng(seed).integers(30, size=count)
        return {f"{seed}-{n}": [f"u{(start + 7 * step) % 30}" for step in range(4)] for n, start in enumerate(starts)}

    model = fit(walks(0, 300), "topo-lstm", epochs=30, learning_rate=0.03)
    ranked = iae_fast.rank(model, cascades={"a": ["u0"], "b": ["u0", "u7", "u14"], "c": ["u3", "?", "u10"]}, top=1)
    assert ranked["user"].to_pylist() == ["u7", "u21", "u17"]


def test_topo_lstm_equals_a_plain_cell_over_pooled_predecessors_in_training_and_in_ranking(torch):
    from iae_fast.methods.baselines.neural.topo_lstm import Network

    job = small_job()
    network, names = Network(job).eval().requires_grad_(False), list("abcde")
    network.gate_bias += torch.linspace(-1, 1, 24)
    users = job.history.vocabulary.numbers(pa.array(names))
    cell = torch.nn.LSTMCell(6, 6).requires_grad_(False)
    cell.weight_ih[:], cell.weight_hh[:] = network.gates.chunk(2, dim=1)
    cell.bias_ih[:], cell.bias_hh[:] = network.gate_bias, 0
    states = []
    for at, name in enumerate(names):
        before = [states[k] for k in range(at) if k == at - 1 or {names[k], name} in EDGES]
        pooled = tuple(torch.stack(before).mean(0)) if before else None
        states.append(torch.stack(cell(network.embedding[users[at]], pooled)))
    expected = torch.stack([torch.stack(states[:count])[:, 0].mean(0) for count in range(1, 6)])

    np.testing.assert_allclose(network(np.array([users[::-1], users]))[1], expected, atol=1e-6)
    scores = list(TopoLstmRanker(job.history, network.arrays()).scores_after(users, np.array([1, 4, 5])))
    np.testing.assert_allclose(scores, (expected @ network.output.T + network.output_bias)[[0, 3, 4]], atol=1e-5)


def test_the_loss_of_dce_equals_its_definition(torch, monkeypatch):
    from iae_fast.methods.baselines.neural import dce

    job = small_job()
    log, network = job.history.log, dce.Network(job).requires_grad_(False)
    # With every user drawn once as an outsider, the estimate is exact.
    monkeypatch.setattr(dce, "OUTSIDERS", 8)
    network.random = type("Everyone", (), {"integers": staticmethod(lambda users, size: np.arange(users))})
    tau = np.median([2, 2, 5, 9, 10, 11, 1, 7, *range(1, 8)])
    cascades, summed = [], torch.zeros(8, 6)
    for number, block in enumerate(network.blocks):
        for row in range(len(block.user)):
            (cascade,) = np.flatnonzero(log.sources == block.user[row, 0].item())
            events = slice(log.offsets[cascade], log.offsets[cascade + 1])
            users, times, size = log.user[events], log.time[events], log.sizes[cascade]
            context = torch.zeros(8, size)
            for u, v in product(range(size), repeat=2):
                context[users[u], v] = np.exp(-(times[u] - times[v]) / tau) * (times[v] < times[u] or u == v)
            code = context[users] @ network.encoders[number][row, :size] + network.encoder_biases[number][row]
            summed[users] += code.sigmoid() - 0.5
            decoder = network.decoders[number][row, :, :size], network.decoder_biases[number][row, :, :size]
            cascades.append((users, context, *decoder))
    z = (summed @ network.shared + network.shared_bias).sigmoid()
    apart, names = torch.cdist(z, z) ** 2, log.users.to_pylist()
    loss = dce.BETA * sum(apart[u, v] for u, v in product(range(8), repeat=2) if {names[u], names[v]} in EDGES)
    for users, context, weights, bias in cascades:
        loss += ((((z @ weights + bias).sigmoid() - context) * torch.where(context > 0, dce.RHO, 1)) ** 2).sum()
        loss += dce.ALPHA * apart[users][:, users].sum()

    assert any((block.real == 0).any() for block in network.blocks), "some cascade should be padded"
    assert next(network.losses()).item() == pytest.approx(loss.item() / 3, 1e-4)


def test_dce_joins_the_given_users_chances(torch):
    model = fit(clubs(0), "dce", epochs=2)
    z = {row["user"]: np.array(row["vector"]) for row in model.vectors().to_pylist()}
    for row in iae_fast.rank(model, "c0u0", after=["unknown", "c3u1"]).to_pylist():
        misses = [1 - 1 / (1 + np.exp(np.sum((z[row["user"]] - z[given]) ** 2))) for given in ("c0u0", "c3u1")]
        assert 1 - np.exp(-np.exp(row["score"])) == pytest.approx(1 - np.prod(misses), 1e-4)


@both
def test_a_fit_follows_its_seed_and_its_graph_and_leaves_torch_as_it_was(torch, method):
    def vectors(**settings):
        return fit(small_job().history.log, method, epochs=2, **settings).vectors()

    before = torch.get_num_threads(), torch.get_rng_state().tolist()
    assert vectors() == vectors(threads=4, deterministic=True) != vectors(seed=1)
    assert vectors(graph=GRAPH) != vectors()
    assert (torch.get_num_threads(), torch.get_rng_state().tolist()) == before


@both
def test_it_clearly_beats_random_ranking_on_the_papers_twitter_data(torch, method, real_data):
    train, _, test = load_dataset("twitter-569")
    model = fit(train, method, dim=32, epochs=30 if method == "dce" else 4, graph=graph_path("twitter-569"))
    assert iae_fast.evaluate(model, test, baselines=False).summary()["map"] > max(0.1, 20 * random_map(model, test))


def test_a_command_ends_without_pytorchs_leak_warnings(torch, cli, tmp_path):
    (tmp_path / "log.csv").write_text("cascade,user,time\nm,a,1\nm,b,2\nn,a,3\nn,c,4\n")
    done = cli("fit", "log.csv", "--method", "topo-lstm", "-o", "model.iae")
    assert done.stderr.endswith("Saved model.iae.\n")
