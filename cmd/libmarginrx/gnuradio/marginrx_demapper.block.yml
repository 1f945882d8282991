id: marginrx_demapper
label: Learning Demapper
category: '[marginrx]'
flags: [python]

parameters:
- id: constellation
  label: Constellation
  dtype: raw
- id: pilots
  label: Pilots
  dtype: complex_vector
- id: frame
  label: Frame Length
  dtype: int
  default: '0'
- id: tag
  label: Tag Key
  dtype: string
  default: corr_est
- id: offset
  label: Offset
  dtype: int
  default: '0'
  hide: part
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
        ${constellation}, ${pilots}, frame=${frame}, tag=${tag}, offset=${offset}, antennas=${antennas},
        output='${output}', soft_scale=${soft_scale}, window=(${before}, ${after}), track=${track},
        phase_loop=${phase_loop}, memory=${memory}, model=${model}, health_period=${health_period},
        components=${components}, equalizer='${equalizer}',
        states=${ states if str(equalizer) in ('auto', 'mlse') else 0 })

documentation: |-
  Learns the channel from each frame's pilots, and outputs the payload's symbols or soft bits. It goes after timing recovery, at one sample a symbol, with one input for each antenna. It follows residual phase itself, so leave out the Costas loop.

  Constellation: a constellation object, a list of points, or a name such as 'qam16-3gpp'.

  Pilots: the points that open each frame, in the constellation's units, as Correlation Estimator takes them.

  Frame Length: symbols in a frame, pilots included. With 0, the payload runs until the next pilots.

  Tag Key: the tag that marks the first pilot; corr_est does with a Tag Marking Delay of 1. Each tag is checked against the samples, and Frame Length bridges missing ones. Leave it empty if frames follow one another from the start of the stream.

  Offset: symbols from the tag, or else from the start of the stream, to the first pilot.

  Soft Scale: the output for one unit of log-likelihood ratio. Positive output means 1, unless the scale is negative. Use 0.25 before GNU Radio's convolutional decoder, and about 8 for signed bytes.

  Symbols Before, After: neighbours that help to decode each symbol, against intersymbol interference. With an equalizer they bound its filter, and 0, 0 means 32, 32.

  Equalizer: learns the channel's echoes from the pilots. Automatic takes the cheapest structure that is as good as any, or none. A frame is output once the filter's reach and 64 more symbols have followed it, 96 by default, so end a finite stream with that many zeros.

  Trellis States: the most that the sequence detector may have, up to 256, which 0 means.

  Memory: how many symbols learned from are remembered; 0 for the default.

  Noise Components: the most Gaussians that may describe the noise, up to 16. Several help under impulses, phase noise or another signal. 1 is the nearest-neighbour rule, which is the fastest; 0 lets the block choose.

  Start From Model: a file from `marginrx train`. It brings its own constellation and settings.

  Each frame's first output has a "frame" tag, whose value is the frame's place in the input. Every Health Period payload symbols, the health port gives a dictionary: mer, pilot_error_rate, frequency, locked, symbols, pilots, skipped, clipped, restarts, and the form and size of the noise found, as noise and components. An equalizer adds what it chose: equalizer, taps, feedback and states.

file_format: 1
