# Reads qemu's trace of main.go, which has a line for each instruction of package
# score, and prints the instructions a symbol as a table.

$1 == "done" { done = 1 }
$1 == "begin" { count = 0 }
$1 == "Trace" { count++ }
$1 == "end" && count > 0 {
	size = target " | " $2 " | " $3
	if (!(size in seen)) sizes[seen[size] = ++n] = size
	each[size, $4, $5] = count / $6
	if ($5 == "NEON") neon++
}

function pair(size, work, go, fast) {
	go = each[size, work, "Go"]
	fast = each[size, work, "NEON"]
	return sprintf("%.0f | %.1f | %.2f", go, fast, fast / go)
}

END {
	if (!done || neon == 0) {
		print "count.awk: the trace ends early, or has no NEON kernels" > "/dev/stderr"
		exit 1
	}
	print "| Target | Points | Reals | Hard, Go | Hard, NEON | Ratio | Soft, Go | Soft, NEON | Ratio |"
	print "|---|--:|--:|--:|--:|--:|--:|--:|--:|"
	for (i = 1; i <= n; i++) print "| " sizes[i] " | " pair(sizes[i], "hard") " | " pair(sizes[i], "soft") " |"
	print ""
}
