"""Reads Prometheus text from stdin and prints its samples as JSON."""

import json
import sys

from prometheus_client.parser import text_string_to_metric_families

samples = [
    {
        "name": sample.name,
        "labels": sample.labels,
        "value": sample.value,
        "type": family.type,
        "help": family.documentation,
    }
    for family in text_string_to_metric_families(sys.stdin.buffer.read().decode())
    for sample in family.samples
]
json.dump(samples, sys.stdout)
