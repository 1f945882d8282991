id: marginrx_ofdm_demapper
label: Learning OFDM Demapper
category: '[marginrx]'
flags: [python]

parameters:
- id: fft_len
  label: FFT Length
  dtype: int
  default: fft_len
- id: cp_len
  label: Cyclic Prefix Length
  dtype: int
  default: fft_len // 4
- id: occupied_carriers
  label: Occupied Carriers
  dtype: raw
  default: occupied_carriers
- id: pilot_carriers
  label: Pilot Carriers
  dtype: raw
  default: pilot_carriers
- id: pilot_symbols
  label: Pilot Symbols
  dtype: raw
  default: pilot_symbols
- id: sync_words
  label: Sync Words
  dtype: raw
  default: (sync_word1, sync_word2)
- id: header_constellation
  label: Header Constellation
  dtype: raw
  default: header_mod
- id: payload_constellation
  label: Payload Constellation
  dtype: raw
  default: payload_mod
- id: header_len
  label: Header Symbols
  dtype: int
  default: '1'
  hide: part
- id: frame_length_tag_key
  label: Length Tag Key
  dtype: string
  default: frame_len
- id: packet_length_tag_key
  label: Packet Length Tag Key
  dtype: string
  default: packet_len
- id: max_carr_offset
  label: Maximum Carrier Offset
  dtype: int
  default: '-1'
  hide: part
- id: output
  label: Payload Output
  dtype: enum
  default: soft
  options: [soft, soft8, symbols, symbols16]
  option_labels: [Soft bits (float), Soft bits (signed byte), Symbols (byte), Symbols (short)]
  option_attributes:
    port: [float, byte, byte, short]
- id: header_output
  label: Header Output
  dtype: enum
  default: symbols
  options: [soft, soft8, symbols, symbols16]
  option_labels: [Soft bits (float), Soft bits (signed byte), Symbols (byte), Symbols (short)]
  option_attributes:
    port: [float, byte, byte, short]
  hide: part
- id: soft_scale
  label: Soft Scale
  dtype: real
  default: '1.0'
  hide: part
- id: amplifier
  label: Cancel Distortion
  dtype: bool
  default: 'True'
  hide: part
- id: health_period
  label: Health Period
  dtype: int
  default: '100'
  hide: part

inputs:
- label: header
  domain: stream
  dtype: complex
  vlen: ${ fft_len }
- label: payload
  domain: stream
  dtype: complex
  vlen: ${ fft_len }

outputs:
- label: header
  domain: stream
  dtype: ${ header_output.port }
- label: payload
  domain: stream
  dtype: ${ output.port }
- domain: message
  id: health
  optional: true

asserts:
- ${ fft_len >= 1 and cp_len >= 0 }
- ${ header_len >= 1 }
- ${ health_period >= 1 }

templates:
  imports: import marginrx.ofdm_block
  make: |-
    marginrx.ofdm_block.OFDMDemapper(
        fft_len=${fft_len}, cp_len=${cp_len}, occupied_carriers=${occupied_carriers},
        pilot_carriers=${pilot_carriers}, pilot_symbols=${pilot_symbols}, sync_words=${sync_words},
        header_constellation=${header_constellation}, payload_constellation=${payload_constellation},
        header_len=${header_len}, frame_length_tag_key=${frame_length_tag_key},
        packet_length_tag_key=${packet_length_tag_key}, max_carr_offset=${max_carr_offset},
        output='${output}', header_output='${header_output}', soft_scale=${soft_scale},
        amplifier=${amplifier}, health_period=${health_period})

documentation: |-
  Takes the place of OFDM Channel Estimation and of both paths' OFDM Frame Equalizer, OFDM Serializer and Constellation Decoder. It learns each carrier's gain and noise, so that soft bits discount a narrow interferer.

  Connect the shifted FFTs of Header/Payload Demux's two outputs to the inputs, and the header output to Packet Header Parser. The parser and the demultiplexer bring each header's tags to its payload, which needs them.

  Occupied Carriers, Pilot Carriers, Pilot Symbols, Sync Words: as in the transmitter's OFDM Carrier Allocator.

  Constellations: an object, a list of points or a name, at the size that is sent. Symbol s is point s, as with Chunks to Symbols.

  Header Symbols: OFDM symbols in the header, without the sync words.

  Length Tag Key: the tag that counts a payload's OFDM symbols. Packet Length Tag Key: the tag that counts its data symbols; on the output it counts items.

  Maximum Carrier Offset: in bins; -1 for as many as fit.

  Payload Output: Symbols (byte) is what Constellation Decoder gives. Soft bits come most significant first.

  Soft Scale: the output for one unit of log-likelihood ratio. Positive output means 1, unless the scale is negative. Use 0.25 before GNU Radio's convolutional decoder, and about 8 for signed bytes.

  Cancel Distortion: looks for that of the transmitter's amplifier, and cancels it in the payload.

  Input tags land on their OFDM symbol's first output item, or on the next if it has none. Every Health Period packets, the health port gives a dictionary: mer, locked, frequency, clock, distortion, packets, rows, pilots, skipped, clipped, restarts, and each bin's gain and noise.

file_format: 1
