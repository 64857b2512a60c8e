package main

import (
	"fmt"
	"math"
)

const (
	First = iota
	Bonus = 3 // tune 1..9
	Third = iota
)
const Rate, Share = 1.5, 0.5 // tune 0..2
const Twice = Bonus * Rate
const Typed float32 = 2 // tune 0..4
const Fast = false      // tune

var W = [3]float32{1.0, 2, -4.5} // tune -10..10
var Grid = [][]int{ // tune +-5
	{1, 2},
	{3, -4},
}

type Params struct {
	Attack float64
	Depth  int
}

var params = Params{Attack: 2, Depth: 3} // tune 0..9

func half(x float32) float32 { return x / 2 }

func evaluate(walls float32, cells int) float32 {
	score := walls*Bonus + Share*walls*2.5 // tune 0..5
	score += 4                             // tune 0..9
	if cells*Bonus > 2 && score > Rate {
		return score + half(Bonus) + float32(math.Pow(Bonus, 2))
	}
	return Bonus
}

func main() {
	fmt.Print(Third, Twice, Typed, Fast, W[1], Grid[1][1], params, evaluate(2, 3))
}
