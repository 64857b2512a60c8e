"use strict"
const W = [1.0, 2.5, -4.5]  // tune -10..10
const GRID = [  // tune +-5
  [1, 2],
  [3, -4],
]
const VALUE = { wood: 2.0, "stone": 3.5, fast: true }  // tune x0.5..x2
const FAST = false  // tune
class Bot {
  static DECAY = 0.75  // tune 0..1
  evaluate(walls, bias = 0.125) {  // tune 0..1
    return 3 ** walls + W[0] * walls-1 + bias  // tune -5..5
  }
}
print(W[2], GRID[1][1], VALUE.stone, FAST, Bot.DECAY, new Bot().evaluate(2), typeof readline, `${/2/.test("2")}`)
