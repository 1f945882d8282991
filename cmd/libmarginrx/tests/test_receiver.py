"""The ctypes layer, on NumPy alone."""

import copy
import os
import subprocess
import sys
import unittest

import numpy as np
from channel import FramedLink, bits_of, noise
from echoes import EchoingLink
from neighbour import under_a_neighbour
from numpy.testing import assert_allclose, assert_array_equal

import marginrx


class ReceiverTest(unittest.TestCase):
    def setUp(self) -> None:
        link = FramedLink(4)
        self.samples, self.sent = link.samples[:, 0], link.sent
        self.rx = marginrx.Receiver("qpsk")
        self.rx.train(self.samples, self.sent)

    def test_every_layout_of_samples_decodes_alike(self) -> None:
        reals = self.samples.view(np.float32)
        strided = np.repeat(self.samples, 2)[::2]
        columns = np.asfortranarray(reals.reshape(-1, 2))
        for samples in (self.samples, self.samples.tolist(), strided, reals, reals.astype(">f8"), columns):
            assert_array_equal(self.rx.decode(samples), self.sent)
        self.assertEqual(len(self.rx.decode([])), 0)

    def test_soft_bits(self) -> None:
        for track in (False, True):
            assert_array_equal(self.rx.soft(self.samples, track=track) > 0, bits_of(self.sent))
            assert_array_equal(self.rx.soft_int8(self.samples, track=track) > 0, bits_of(self.sent))
        weighted = self.rx.soft_weighted(self.samples, np.zeros(len(self.sent)))
        assert_array_equal(weighted, np.zeros(2 * len(self.sent)))
        self.rx.set_soft_format(invert=True)
        assert_array_equal(self.rx.soft(self.samples) < 0, bits_of(self.sent))

    def test_weights_let_a_faded_link_be_learned(self) -> None:
        rng, link = np.random.default_rng(2), FramedLink(20)
        power = rng.choice([0.01, 1.99], len(link.sent))
        samples = 2j * link.POINTS[link.sent] + noise(rng, len(power), 0.2) / np.sqrt(power)
        strong, bits = power[2000:] > 1, bits_of(link.sent[2000:]).reshape(-1, 2)
        for sent in link.sent, link.POINTS[link.sent]:
            rx = marginrx.Receiver("qpsk")
            rx.observe(samples[:2000], sent[:2000], weights=power[:2000])
            self.assertAlmostEqual(rx.health().mer, 17, delta=1)  # at a weight of 1; without weights it is 0
            hard, soft, soft8 = (
                getattr(copy.copy(rx), call)(samples[2000:], track=True, weights=power[2000:])
                for call in ("decode", "soft", "soft_int8")
            )
            assert_array_equal(hard[strong], link.sent[2000:][strong])
            assert_array_equal(soft.reshape(-1, 2)[strong] > 0, bits[strong])
            self.assertAlmostEqual(np.abs(soft.reshape(-1, 2)[~strong]).mean(), 1.4, delta=0.4)
            assert_allclose(soft8, np.clip(8 * soft, -127, 127), atol=0.51)

    def test_weights_that_do_not_apply_are_named(self) -> None:
        ones, before = np.ones(len(self.sent)), self.rx.save()
        for kind, words, call in [
            (ValueError, "track=True", lambda: self.rx.soft_int8(self.samples, weights=ones)),
            (ValueError, "noise alone", lambda: self.rx.observe(self.samples, None, weights=ones)),
            (ValueError, "must be real", lambda: self.rx.soft(self.samples, weights=1j * ones)),
            (marginrx.Error, "differ", lambda: self.rx.decode(self.samples, track=True, weights=[])),
        ]:
            with self.assertRaisesRegex(kind, words):
                call()
        self.assertEqual(self.rx.save(), before)

    def test_own_points_two_antennas_and_a_window(self) -> None:
        link = FramedLink(4, gains=(1j, -0.5))
        rx = marginrx.Receiver(link.POINTS, dim=4, window=(2, 1))
        assert_allclose(rx.codebook().view(np.complex64).ravel(), link.POINTS)
        self.assertFalse(rx.trained)
        rx.observe(link.samples, link.POINTS[link.sent[2:-1]])
        self.assertTrue(rx.trained)
        assert_array_equal(rx.decode(link.samples, track=True), link.sent[2:-1])

    def test_noise_alone_and_align(self) -> None:
        self.rx.train(noise(np.random.default_rng(2), 1000, 0.1), None)
        self.rx.align(self.samples[:32], self.sent[:32])
        assert_array_equal(self.rx.decode(self.samples), self.sent)

    def test_saved_and_copied_receivers_are_their_own(self) -> None:
        others = [copy.copy(self.rx), marginrx.Receiver.load(self.rx.save(state=False))]
        self.rx.reset()
        self.assertFalse(self.rx.trained)
        self.rx.close()
        for other in others:
            assert_array_equal(other.decode(self.samples), self.sent)
        with self.assertRaisesRegex(marginrx.Error, "destroyed"):
            self.rx.decode(self.samples)

    def test_health(self) -> None:
        self.rx.set_memory(4000)
        self.rx.set_phase_loop(False)
        self.rx.decode(np.append(self.samples, np.nan), track=True)
        health = self.rx.health()
        self.assertEqual((health.locked, health.skipped), (True, 1))
        self.assertAlmostEqual(health.mer, 23, delta=1.5)

    def test_a_strong_neighbour_takes_a_mixture(self) -> None:
        link = under_a_neighbour(10)
        mixed, nearest = marginrx.Receiver("qpsk"), marginrx.Receiver("qpsk", components=1)
        for rx in (mixed, nearest):
            rx.train(link.samples[:1000], link.sent[:1000])
        for rx in (mixed, copy.copy(mixed), marginrx.Receiver.load(mixed.save(state=False))):
            self.assertIn(rx.noise, ("neighbour", "clusters"))
            self.assertGreaterEqual(rx.components, 4)
            self.assertLess(np.mean(rx.decode(link.samples) != link.sent), 0.01)
            self.assertLess(np.mean((rx.soft(link.samples) > 0) != bits_of(link.sent)), 0.01)
        self.assertEqual((nearest.noise, nearest.components), ("single", 1))
        self.assertGreater(np.mean(nearest.decode(link.samples) != link.sent), 0.25)

    def test_an_equalizer_undoes_a_notch(self) -> None:
        link, rx = EchoingLink(3), marginrx.Receiver("qpsk", equalizer="mlse", states=4)
        self.assertEqual((rx.window, rx.equalizer, self.rx.equalizer), ((32, 96), "none", ""))
        rx.train(link.samples[:1128], link.sent[32:1032])
        payload, want = link.samples[1000:], link.sent[1032:-96]
        for each in (rx, copy.copy(rx), marginrx.Receiver.load(rx.save(state=False))):
            self.assertEqual((each.window, each.equalizer, each.states), ((32, 96), "mlse", 4))
            self.assertGreater(each.taps, 0)
            self.assertGreaterEqual(each.feedback, 2)
            self.assertLess(np.mean(each.decode(payload) != want), 0.005)

    def test_a_gap_makes_an_equalizer_forget_the_last_symbols(self) -> None:
        link, rx = EchoingLink(2), marginrx.Receiver("qpsk", equalizer="mlse")
        rx.train(link.samples[:1128], link.sent[32:1032])
        rx.set_frozen(True)

        def errors_after_false_pilots(gap: bool) -> int:
            errors = 0
            for at in range(1032, 1432, 2):
                rx.observe(link.samples[at - 32 : at + 97], [link.sent[at] ^ 3])  # predicts the wrong echoes
                if gap:
                    rx.gap()
                errors += rx.decode(link.samples[at - 31 : at + 98])[0] != link.sent[at + 1]
            return errors

        self.assertLess(4 * errors_after_false_pilots(gap=True), errors_after_false_pilots(gap=False))

    def test_two_codebooks_share_one_channel(self) -> None:
        rng, rx = np.random.default_rng(2), marginrx.Receiver(FramedLink.POINTS, others=["qam16"])
        rx.observe(self.samples, self.sent)
        rx.use_codebook(1)
        sent = rng.integers(0, 16, 500)
        samples = 2j * rx.codebook().view(np.complex64)[sent, 0] + noise(rng, 500, 0.1)
        for each in (rx, copy.copy(rx)):
            each.use_codebook(1)
            self.assertEqual((each.bits, len(each.soft(samples))), (4, 2000))
            assert_array_equal(each.decode(samples), sent)
            each.observe(samples, sent)
            each.use_codebook(0)
            assert_array_equal(each.soft(self.samples) > 0, bits_of(self.sent))

    def test_a_frequency_is_carried_over_skipped_symbols(self) -> None:
        turning = self.samples * np.exp(0.3j * np.arange(len(self.sent)))
        rx = marginrx.Receiver("qpsk")
        rx.set_frequency(0.3)
        rx.observe(turning[:64], self.sent[:64])
        rx.skip(10)  # 3 radians
        assert_array_equal(rx.decode(turning[74:], track=True), self.sent[74:])
        self.assertAlmostEqual(rx.health().frequency, 0.3, delta=0.001)

    def test_a_burst_has_a_channel_of_its_own(self) -> None:
        self.rx.start_burst()
        self.assertFalse(self.rx.health().locked)
        weaker = self.samples * (0.2 - 0.3j)
        self.rx.observe(weaker[:8], self.sent[:8])
        assert_array_equal(self.rx.decode(weaker[8:40]), self.sent[8:40])

    def test_mistakes_are_named(self) -> None:
        wraps_to_valid = np.append(self.sent[1:], 65536)
        for kind, words, call in [
            (marginrx.Error, "qam17", lambda: marginrx.Receiver("qam17")),
            (marginrx.Error, "duplicate", lambda: marginrx.Receiver([1j, 1j])),
            (marginrx.Error, "16 noise components", lambda: marginrx.Receiver("qpsk", components=17)),
            (ValueError, "out of range", lambda: marginrx.Receiver("qpsk", components=2**32 + 1)),
            (marginrx.Error, "zf", lambda: marginrx.Receiver("qpsk", equalizer="zf")),
            (marginrx.Error, "256 states", lambda: marginrx.Receiver("qpsk", equalizer="mlse", states=257)),
            (
                marginrx.Error,
                r"others\[1\].*qam17",
                lambda: marginrx.Receiver("qpsk", others=["psk8", "qam17"]),
            ),
            (marginrx.Error, "8 other codebooks", lambda: marginrx.Receiver("qpsk", others=["psk8"] * 8)),
            (ValueError, "must be a list", lambda: marginrx.Receiver("qpsk", others="psk8")),
            (marginrx.Error, "^use_codebook: ", lambda: self.rx.use_codebook(1)),
            (marginrx.Error, "^set_frequency: ", lambda: self.rx.set_frequency(np.nan)),
            (marginrx.Error, "^skip: ", lambda: self.rx.skip(-1)),
            (marginrx.Error, "model", lambda: marginrx.Receiver.load(b"nonsense")),
            (marginrx.Error, "^train: ", lambda: self.rx.train(self.samples, self.sent[1:])),
            (ValueError, "out of range", lambda: marginrx.Receiver("qpsk", dim=2**32 + 2)),
            (ValueError, "not a list", lambda: marginrx.Receiver([])),
            (ValueError, "65536", lambda: self.rx.train(self.samples, wraps_to_valid)),
            (ValueError, "one a row", lambda: self.rx.decode(self.samples.reshape(2, -1))),
        ]:
            with self.subTest(words), self.assertRaisesRegex(kind, words):
                call()
        assert_array_equal(self.rx.decode(self.samples), self.sent)

    def test_a_forked_child_gets_an_error_and_does_not_hang(self) -> None:
        if (child := os.fork()) == 0:
            try:
                self.rx.decode(self.samples)
            except RuntimeError:
                os._exit(0)
            finally:
                os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_a_forked_child_can_drop_receivers_and_exit(self) -> None:
        program = """
import marginrx, os, signal, sys
dropped, kept = marginrx.Receiver("qpsk"), marginrx.Receiver("qpsk")
if os.fork() == 0:
    signal.alarm(20)
    del dropped
    sys.exit()
sys.exit(os.wait()[1] != 0 or len(kept.codebook()) != 4)
"""
        result = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
        self.assertEqual((result.returncode, result.stderr), (0, b""))

    def test_gnu_radio_is_not_imported(self) -> None:
        program = "import marginrx, sys; marginrx.Receiver('qpsk'); sys.exit('gnuradio' in sys.modules)"
        self.assertEqual(subprocess.run([sys.executable, "-c", program]).returncode, 0)
