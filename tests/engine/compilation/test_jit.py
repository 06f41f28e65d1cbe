import numba
import numpy as np
import pytest

from simcc.engine.compilation.events import notify_first_compilation
from simcc.engine.compilation.jit import compile_kernel, compile_rule, inlined, is_loaded, to_int16


@pytest.fixture(autouse=True)
def isolate_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


@pytest.mark.parametrize("decorate", [compile_rule, inlined])
def test_a_rule_has_python_indexing_in_python_and_in_kernels(decorate):
    get_item = decorate(lambda values, index: values[index])
    values = np.array([1, 2, 3])
    assert get_item(values, -1) == compile_kernel(lambda values, index: get_item(values, index))(values, -1) == 3


def test_a_kernel_cannot_allocate():
    with pytest.raises(numba.NumbaError, match="NRT"):
        compile_kernel(lambda size: len([size]))(3)


def test_to_int16_truncates_in_kernels_only():
    assert (to_int16(2**16 + 5), compile_kernel(lambda value: to_int16(value))(2**16 + 5)) == (2**16 + 5, 5)


def test_only_the_first_compilation_is_notified_and_a_cache_hit_is_not():
    def run_kernel():
        kernel, notifications = compile_kernel(lambda value: to_int16(value) + 1), []
        assert not is_loaded(kernel)
        with notify_first_compilation(lambda: notifications.append("compiling")):
            assert kernel(1) == 2
        assert is_loaded(kernel)
        return notifications

    assert [run_kernel(), run_kernel()] == [["compiling"], []]
