id: marginrx_demapper
label: Learning Demapper
category: '[marginrx]'
flags: [python]

parameters:
- id: constellation
  label: Constellation
  dtype: raw
- id: symbol_map
  label: Symbol Map
  dtype: enum
  default: None
  options: [None, 'True', 'False']
  option_labels: [Not chosen, Apply (Constellation Modulator), Ignore (Constellation Encoder)]
  hide: part
- id: blind
  label: Blind
  dtype: bool
  default: 'False'
  hide: part
- id: pilots
  label: Pilots
  dtype: complex_vector
  default: '[]'
- id: pilots_as
  label: Pilots Are
  dtype: enum
  default: auto
  options: [auto, symbols, points]
  option_labels: [Automatic, Symbol numbers, Points]
  hide: part
- id: frame
  label: Frame Length
  dtype: int
  default: '0'
- id: search
  label: Find Frames
  dtype: bool
  default: 'False'
  hide: part
- id: tag
  label: Tag Key
  dtype: string
  default: corr_est
  hide: ${ 'all' if search or not len(pilots) else 'none' }
- id: length_tag
  label: Length Tag Key
  dtype: string
  default: ''
  hide: ${ 'all' if search else 'part' }
- id: offset
  label: Offset
  dtype: int
  default: '0'
  hide: ${ 'all' if search else 'part' }
- id: antennas
  label: Antennas
  dtype: int
  default: '1'
  hide: part
- id: output
  label: Output
  dtype: enum
  default: soft
  options: [soft, soft8, symbols, symbols16]
  option_labels: [Soft bits (float), Soft bits (signed byte), Symbols (byte), Symbols (short)]
  option_attributes:
    port: [float, byte, byte, short]
- id: soft_scale
  label: Soft Scale
  dtype: real
  default: '1.0'
  hide: ${ 'part' if str(output).startswith('soft') else 'all' }
- id: pilot_map
  label: Pilot Map
  category: Link
  dtype: int_vector
  default: '[]'
  hide: part
- id: burst
  label: Bursts
  category: Link
  dtype: bool
  default: 'False'
  hide: part
- id: frequency
  label: Frequency
  category: Link
  dtype: real
  default: '0.0'
  hide: part
- id: frame_tag
  label: Output Frame Tag Key
  dtype: string
  default: frame
  hide: part
- id: frequency_tag
  label: Frequency Tag Key
  category: Link
  dtype: string
  default: ''
  hide: part
- id: others
  label: Other Constellations
  category: Link
  dtype: raw
  default: '[]'
  hide: part
- id: sections
  label: Sections
  category: Link
  dtype: raw
  default: '[]'
  hide: part
- id: before
  label: Symbols Before
  category: Learning
  dtype: int
  default: '0'
  hide: part
- id: after
  label: Symbols After
  category: Learning
  dtype: int
  default: '0'
  hide: part
- id: track
  label: Learn From Payload
  category: Learning
  dtype: bool
  default: 'True'
  hide: part
- id: phase_loop
  label: Phase Loop
  category: Learning
  dtype: bool
  default: 'True'
  hide: part
- id: memory
  label: Memory
  category: Learning
  dtype: int
  default: '0'
  hide: part
- id: components
  label: Noise Components
  category: Learning
  dtype: int
  default: '0'
  hide: part
- id: equalizer
  label: Equalizer
  category: Learning
  dtype: enum
  default: none
  options: [none, auto, linear, dfe, mlse]
  option_labels: ['Off', Automatic, Linear, Decision feedback, Sequence (MLSE)]
  hide: part
- id: states
  label: Trellis States
  category: Learning
  dtype: int
  default: '0'
  hide: ${ 'part' if str(equalizer) in ('auto', 'mlse') else 'all' }
- id: model
  label: Start From Model
  category: Learning
  dtype: file_open
  default: ''
  hide: part
- id: health_period
  label: Health Period
  dtype: int
  default: '10000'
  hide: part

inputs:
- domain: stream
  dtype: complex
  multiplicity: ${ antennas }
- domain: message
  id: frequency
  optional: true

outputs:
- domain: stream
  dtype: ${ output.port }
- domain: message
  id: health
  optional: true

asserts:
- ${ antennas >= 1 }
- ${ frame == 0 or frame > len(pilots) }
- ${ before >= 0 and after >= 0 }
- ${ 0 <= components <= 16 }
- ${ 0 <= states <= 256 }

templates:
  imports: import marginrx.block
  make: |-
    marginrx.block.Demapper(
        ${constellation}, ${pilots}, frame=${frame}, antennas=${antennas},
        tag=('' if ${search} or not len(${pilots}) else ${tag}), length_tag=('' if ${search} else ${length_tag}),
        offset=(0 if ${search} else ${offset}), search=${search}, blind=${blind},
        pilots_as='${pilots_as}', symbol_map=${symbol_map}, pilot_map=${pilot_map}, burst=${burst},
        frequency=${frequency}, frequency_tag=${frequency_tag}, others=${others}, sections=${sections},
        output='${output}', soft_scale=${soft_scale}, window=(${before}, ${after}), track=${track},
        phase_loop=${phase_loop}, memory=${memory}, model=${model}, health_period=${health_period},
        components=${components}, equalizer='${equalizer}', frame_tag=${frame_tag},
        states=${ states if str(equalizer) in ('auto', 'mlse') else 0 })
  callbacks:
  - set_frequency(${frequency})

documentation: |-
  Learns the channel from each frame's pilots, and outputs the payload's symbols or soft bits. It goes after timing recovery, at one sample a symbol, with one input for each antenna. It follows residual phase itself, so leave out the Costas loop.

  Constellation: a constellation object, a list of points, or a name such as 'qam16-3gpp'.

  Symbol Map: Constellation Modulator applies a constellation object's symbol map, and Constellation Encoder does not. Say which sends your signal. Until you do, the map is ignored, with a warning.

  Blind: acquires with no pilots, in place of a Costas loop and slicer. The phase is then known only up to the constellation's symmetry, so use a differential code or a sync word after it.

  Pilots: every frame's, as symbol numbers, or as points in the constellation's units as Correlation Estimator takes them. Where the values could be either, the block asks you to set Pilots Are.

  Find Frames: finds frames from their pilots alone, after lost samples and idle gaps too. It takes 13 pilots or more, and no tags.

  Frame Length: symbols in a frame, pilots included. With 0, the payload runs until the next pilots.

  Tag Key: the tag that marks the first pilot; corr_est does with a Tag Marking Delay of 1. Each tag is checked against the samples, and Frame Length bridges missing ones. Leave it empty if frames follow one another from the start of the stream.

  Length Tag Key: a tag on the first pilot that counts the frame's symbols, pilots included. Nothing is output between such frames. With an empty Tag Key they are taken unchecked, so a few pilots will do. The output gets a tag of the same key that counts its items.

  Pilot Map: each pilot's position in the frame. Leave it empty if they open the frame.

  Bursts: every frame has a channel of its own. Frequency, noise and amplifier are kept.

  Frequency: the carrier offset to start from, in radians a symbol. The frequency port, or a tag with Frequency Tag Key, sets it later.

  Other Constellations, Sections: for frames that change modulation. With ['qam16'] and [(96, 1)], symbols from position 96 on are 16-QAM, and the pilots and earlier symbols are of Constellation.

  Offset: symbols from the tag, or else from the start of the stream, to the first pilot.

  Soft Scale: the output for one unit of log-likelihood ratio. Positive output means 1, unless the scale is negative. Use 0.25 before GNU Radio's convolutional decoder, and about 8 for signed bytes.

  Symbols Before, After: neighbours that help to decode each symbol, against intersymbol interference. With an equalizer they bound its filter, and 0, 0 means 32, 32.

  Equalizer: learns the channel's echoes from the pilots. Automatic takes the cheapest structure that is as good as any, or none. A frame is output once the filter's reach and 64 more symbols have followed it, 96 by default, or the stream has ended.

  Trellis States: the most that the sequence detector may have, up to 256, which 0 means.

  Memory: how many symbols learned from are remembered; 0 for the default.

  Noise Components: the most Gaussians that may describe the noise, up to 16. Several help under impulses, phase noise or another signal. 1 is the nearest-neighbour rule, which is the fastest; 0 lets the block choose.

  Start From Model: a file from `marginrx train`. It brings its own constellation and settings.

  Input tags land on their symbol's first output item, or on the next if it has none. Each frame's first output has a tag of Output Frame Tag Key, whose value is the frame's place in the input; an empty key saves its time on short frames. Every Health Period payload symbols, the health port gives a dictionary: mer, pilot_error_rate, frequency, locked, symbols, pilots, skipped, clipped, restarts, and the form and size of the noise found, as noise and components. An equalizer adds what it chose: equalizer, taps, feedback and states.

file_format: 1
