EXTRA_DIST += bench/cassandra.py bench/chart.py bench/cluster.py bench/colonnade.py \
	bench/compare.py bench/measure.py bench/memory.py bench/move.py bench/process.py \
	bench/report.py bench/saved.py bench/servers.py bench/valkey.py
