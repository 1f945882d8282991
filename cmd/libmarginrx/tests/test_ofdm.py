"""The OFDM receiver, on NumPy arrays."""

import pickle
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import marginrx
from marginrx import OFDMReceiver

BINS = np.r_[-26:0, 1:27]
ROWS, LOUD, TURN = 100, 9, 0.03
POINTS = marginrx.Receiver("qam16").codebook().view(np.complex64).ravel()
RANDOM = np.random.default_rng(1)
SYMBOLS = RANDOM.integers(16, size=(ROWS, len(BINS)))
GAINS = (5 + 2 * np.exp(0.3j * BINS)) * np.exp(1j * TURN * np.arange(ROWS))[:, None]
NOISE = np.where(np.arange(len(BINS)) == LOUD, 0.02, 0.0005) * np.mean(np.abs(POINTS) ** 2)
CELLS = GAINS * POINTS[SYMBOLS] + np.sqrt(NOISE / 2) * (RANDOM.normal(size=(*SYMBOLS.shape, 2)) @ [1, 1j])
SENT = np.where(np.arange(ROWS)[:, None] < 2, POINTS[SYMBOLS], np.nan)


class TestOFDMReceiver(unittest.TestCase):
    def test_each_layout_of_a_row_decodes(self) -> None:
        whole = np.zeros((ROWS, 64), complex)
        whole[:, BINS] = CELLS
        for rows, settings in (
            (CELLS, {}),
            (CELLS.ravel(), {"amplifier": False}),
            (whole, {"fft": 64}),
            (np.fft.fftshift(whole, 1), {"fft": 64, "shifted": True}),
        ):
            assert_array_equal(OFDMReceiver("qam16", BINS, **settings).decode(rows, SENT), SYMBOLS.ravel())

    def test_soft_bits_follow_the_codebook_and_the_format(self) -> None:
        rx = OFDMReceiver("qpsk", BINS, others=[POINTS], payload_only=True)
        rx.use_codebook(1)
        bits = SYMBOLS[..., None] >> np.arange(3, -1, -1) & 1
        soft = rx.soft(CELLS, SENT)
        assert_array_equal(soft > 0, bits[2:].ravel())
        rx.reset()
        self.assertEqual(rx.bits, 2)
        rx.use_codebook(1)
        rx.set_payload_only(False)
        rx.set_soft_format(invert=True, int8_scale=2)
        assert_allclose(rx.soft_int8(CELLS, SENT)[bits[:2].size :], -2 * soft, atol=0.51)

    def test_it_shows_what_it_learned_and_a_burst_keeps_the_noise(self) -> None:
        rx = OFDMReceiver("qam16", BINS)
        rx.decode(CELLS, SENT)
        health, (gain, noise) = rx.health(), rx.channel()
        self.assertIs(health.locked, True)
        self.assertEqual((health.rows, health.pilots), (ROWS, 2 * len(BINS)))
        self.assertAlmostEqual(health.frequency, TURN, delta=TURN / 10)
        assert_allclose(gain, GAINS[-1], rtol=0.03)
        self.assertEqual(noise.argmax(), LOUD)
        self.assertAlmostEqual(np.median(noise / NOISE), 1, delta=0.3)
        rx.set_frozen(True)
        self.assertRaises(marginrx.Error, rx.start_burst)
        rx.set_frozen(False)
        rx.start_burst()
        self.assertEqual((rx.channel()[0].any(), rx.channel()[1].argmax()), (False, LOUD))

    def test_a_copy_resumes_exactly(self) -> None:
        rx = OFDMReceiver("qam16", BINS)
        rx.decode(CELLS[:50], SENT[:50])
        copy = pickle.loads(pickle.dumps(rx))
        assert_array_equal(copy.decode(CELLS[50:]), SYMBOLS[50:].ravel())
        rx.decode(CELLS[50:])
        self.assertEqual(copy.save(), rx.save())

    def test_mistakes_are_named_and_change_nothing(self) -> None:
        rx = OFDMReceiver("qam16", BINS)
        before = rx.save()
        for words, call in {
            "whole rows of 52": lambda: rx.decode(CELLS.T),
            r"\(51,\)": lambda: rx.decode(CELLS[0, 1:]),
            "sent must be complex": lambda: rx.decode(CELLS, SYMBOLS),
            "sent has 0": lambda: rx.decode(CELLS, SENT[:0]),
            "infin|finite": lambda: rx.decode(CELLS, np.full_like(SENT, np.inf)),
            "given twice": lambda: OFDMReceiver("qpsk", [1, 1]),
            "out of range": lambda: OFDMReceiver("qpsk", [1 << 32]),
        }.items():
            with self.assertRaisesRegex((ValueError, marginrx.Error), words):
                call()
        self.assertRaises(marginrx.Error, OFDMReceiver.load, marginrx.Receiver("qpsk").save())
        self.assertEqual(rx.save(), before)
