"""Letting a Python block see its input end."""

from typing import Any

from gnuradio import blocks, gr

from ._gateway import unlimit

# The most symbols for one call of the block. More make fewer calls of Python, when that is the slower.
# Each buffer holds two such calls, so that its other end works meanwhile.
BATCH = 1 << 16


class Inlet:
    """Wraps a block with one output, so that each of its inputs passes through a copy.

    GNU Radio ends a block whose input has ended without a last call to its work, and gives Python
    no view of the input buffer. It does show whether a block is done, and the copies are blocks.
    """

    def __init__(self, block: Any, message_inputs: list[str], message_outputs: list[str], width: int) -> None:
        """Take a block that writes at most `width` items for a symbol."""
        self._block, inputs = block, block.input_signature()
        self.wrapper = gr.hier_block2(block.name(), inputs, block.output_signature())
        self._copies = [blocks.copy(inputs.sizeof_stream_item(i)) for i in range(inputs.max_streams())]
        for i, copy in enumerate(self._copies):
            copy.set_min_output_buffer(0, 2 * BATCH)
            self.wrapper.connect((self.wrapper, i), copy, (block, i))
        block.set_min_output_buffer(0, 2 * BATCH * width)
        self.wrapper.connect(block, self.wrapper)
        for port in message_inputs:
            self.wrapper.message_port_register_hier_in(port)
            self.wrapper.msg_connect(self.wrapper, port, block, port)
        for port in message_outputs:
            self.wrapper.message_port_register_hier_out(port)
            self.wrapper.msg_connect(block, port, self.wrapper, port)

    def stop(self) -> None:
        """Leave the buffers ready for another run."""
        for each in (*self._copies, self._block):
            unlimit(each)

    def ended(self) -> bool:
        """Whether the block has consumed all that some input will ever bring."""
        return any(
            copy.detail().done() and copy.nitems_written(0) == self._block.nitems_read(i)
            for i, copy in enumerate(self._copies)
        )
