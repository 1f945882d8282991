"""Bit errors after FEC in whole receivers, with marginrx and with the baseline of euclid.c in its place.

Both get the same samples and the same frames. marginrx keeps its defaults. The baseline
is run with every loop setting below, and judged by whichever did best on that very signal.
"""

import unittest

import numpy as np
from channel import Channel
from hosts import Bits, GNURadio, Liquid, library_folder

FRAMES = 350
SCORED_FRAMES = 300  # the last ones; the synchronisers settle during the rest
BASELINE_LOOPS = [(0.2, 0), (0.4, 0), (0.7, 0), (0.2, 0.002), (0.5, 0.002), (0.2, 0.006), (0.2, 0.02)]
COUNTABLE = 300  # fewer baseline errors than this would leave a ratio to chance


def bit_errors(decoded: Bits, sent: Bits) -> int:
    """Compare each frame with the sent frame most like it, so that a missed frame shifts nothing."""
    agreement = (2 * decoded.astype(np.float32) - 1) @ (2 * sent.astype(np.float32) - 1).T
    return int((sent.shape[1] - agreement.max(axis=1)).sum() / 2)


def environments() -> list[dict[str, str]]:
    """Return marginrx's, and then the baseline's at each loop setting."""
    baseline = dict.fromkeys(("LD_PRELOAD", "MARGINRX_LIBRARY"), str(library_folder() / "euclid.so"))
    loops = [{"EUCLID_PILOT_GAIN": str(p), "EUCLID_DECISION_GAIN": str(d)} for p, d in BASELINE_LOOPS]
    return [{}, *(baseline | loop for loop in loops)]


class LinkTest(unittest.TestCase):
    def check(self, host: Liquid | GNURadio, channel: Channel, limit: float) -> None:
        sent = np.random.default_rng(1).integers(0, 2, (FRAMES, host.message_bits), np.uint8)
        outputs = host.receive(
            channel.apply(host.transmit(sent), host.carrier_offset, seed=2), environments()
        )
        ours, *baselines = (bit_errors(frames[-SCORED_FRAMES:], sent) for frames in outputs)
        best = min(baselines)
        print(
            f"{host.name}, {host.modulation}, {channel}: {ours} errors against {best} "
            f"(loop {BASELINE_LOOPS[baselines.index(best)]}) in {SCORED_FRAMES * host.message_bits} bits, "
            f"ratio {ours / max(best, 1):.3f}",
            flush=True,
        )
        with self.subTest(host=host.name, modulation=host.modulation, channel=channel):
            self.assertEqual({len(frames) for frames in outputs}, {len(outputs[0])})
            self.assertTrue(SCORED_FRAMES < len(outputs[0]) <= FRAMES, f"{len(outputs[0])} frames")
            self.assertGreaterEqual(best, COUNTABLE)
            self.assertLessEqual(ours, limit * best)

    def test_real_interferer(self) -> None:
        for host in (Liquid, GNURadio):
            self.check(host("qpsk"), Channel(snr=20, sir=2), limit=1 / 5)
            self.check(host("qam16"), Channel(snr=26, sir=8), limit=1 / 5)

    def test_real_interferer_at_the_worst_tilts(self) -> None:
        """Seen along these directions some points coincide, which no demapper can undo."""
        for host in (Liquid, GNURadio):
            for tilt in (0, 0.785):
                self.check(host("qpsk"), Channel(snr=20, sir=2, tilt=tilt), limit=1)

    def test_impulses(self) -> None:
        """No demapper saves a symbol that is struck, but the code does if its soft bits are small."""
        self.check(GNURadio("qpsk"), Channel(snr=8, impulses=0.03), limit=1 / 10)

    def test_stronger_neighbour(self) -> None:
        """Our pilots are a third of the power, so the detector's usual threshold would miss frames."""
        self.check(GNURadio("qpsk", threshold=0.12), Channel(snr=18, neighbour=3), limit=1 / 10)

    def test_clean_link(self) -> None:
        """Each is at an SNR where its code leaves errors enough to count."""
        self.check(Liquid("qpsk"), Channel(snr=6), limit=1.2)
        self.check(Liquid("qam16"), Channel(snr=13), limit=1.2)
        self.check(GNURadio("qpsk"), Channel(snr=2), limit=1.2)
        self.check(GNURadio("qam16"), Channel(snr=7), limit=1.2)

    def test_saturating_amplifier(self) -> None:
        self.check(Liquid("qam16"), Channel(snr=16, backoff=6), limit=1.2)
        self.check(GNURadio("qam16"), Channel(snr=8, backoff=6), limit=1.2)
