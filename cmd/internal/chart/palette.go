package chart

import (
	"image"
	"image/color"
)

// palette returns every ink, blended into the paper and into a cloud of samples.
func palette() color.Palette {
	const shades = 8 // enough for smooth edges
	p := color.Palette{white, lightGrey}
	for _, ground := range []color.Color{white, skyBlue} {
		for _, ink := range []color.Color{black, darkGrey, blue, skyBlue, vermilion, orange, green, purple} {
			r0, g0, b0, _ := ground.RGBA()
			r1, g1, b1, _ := ink.RGBA()
			for share := uint32(1); share <= shades; share++ {
				mix := func(from, to uint32) uint8 { return uint8((from*(shades-share) + to*share) / shades >> 8) }
				p = append(p, color.RGBA{mix(r0, r1), mix(g0, g1), mix(b0, b1), 0xff})
			}
		}
	}
	return p
}

// paletted returns img in the palette's colours, which makes its PNG several times smaller.
func paletted(img image.Image) *image.Paletted {
	bounds := img.Bounds()
	result, nearest := image.NewPaletted(bounds, palette()), map[color.Color]uint8{}
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			pixel := img.At(x, y)
			index, known := nearest[pixel]
			if !known {
				index = uint8(result.Palette.Index(pixel))
				nearest[pixel] = index
			}
			result.SetColorIndex(x, y, index)
		}
	}
	return result
}
