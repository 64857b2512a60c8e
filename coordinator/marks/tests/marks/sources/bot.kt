const val RATE = 1.5f  // tune 0..2
const val TWICE = 2 * RATE
const val BIG: Long = 5  // tune 0..9
const val FAST = false  // tune
val W = doubleArrayOf(1.0, 2.5, -4.5)  // tune -10..10
val GRID = arrayOf(  // tune +-5
    intArrayOf(1, 2),
    intArrayOf(3, -4),
)
val VALUE = mapOf("wood" to 2.0, "stone" to -3.5)  // tune x0.5..x2
class Params(val attack: Double = 1.5) {  // tune 0..4
    companion object {
        private const val DEPTH = 3  // tune 1..9
    }
    fun evaluate(walls: Int, bias: Double = 0.125): Double {  // tune 0..1
        return attack * walls * DEPTH-1 + bias  // tune -5..5
    }
}
fun main() {
    print("$TWICE $BIG $FAST ${W[2]} ${GRID[1][1]} ${VALUE["stone"]} ${Params().evaluate(2)}")
}
