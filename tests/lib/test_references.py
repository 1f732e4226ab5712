"""Every byte that changes must do so on purpose: './dev references' renews the table and shows what moved."""

import pytest
import references
from machines import limited_to
from program import TEXBAKE


@pytest.mark.parametrize("simd", ["avx512", "sse4"])
def test_bakes_give_the_reference_results(simd, monkeypatch):
    monkeypatch.setenv("TEXBAKE_SIMD", limited_to(simd)["TEXBAKE_SIMD"])
    stored, measured = references.stored(), references.measure([TEXBAKE])
    assert references.differences(stored, measured) == []
    figures = [(stored[case][1], psnr) for case, (_, psnr) in measured.items()]
    figures = [(float(old), float(new)) for old, new in figures if references.UNMEASURED not in (old, new)]
    assert len(figures) > 300
    # Outside decoders differ a little between their versions.
    assert [(old, new) for old, new in figures if new < min(old, 60) - 0.1] == []
