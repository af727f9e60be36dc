import pytest
import torch

from circwave.devices import CPU, on_device_or_cpu

GPU = torch.device("cuda")


def failing_on_gpu(fault):
    def work(device):
        if device != CPU:
            fault()
        return device

    return work


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory."),
        NotImplementedError("The operator is not currently implemented for the MPS device."),
        TypeError("BFloat16 is not supported on MPS"),
        TypeError("Trying to convert ComplexFloat to the MPS backend"),
    ],
)
def test_the_cpu_takes_over_what_a_gpu_cannot_do(error, caplog):
    def fault():
        raise error

    assert on_device_or_cpu(GPU, failing_on_gpu(fault)) == CPU
    assert "The GPU failed" in caplog.text


@pytest.mark.parametrize(
    "fault", [lambda: torch.zeros(1, device="cuda:99"), lambda: torch.cuda.get_device_name(99)]
)
def test_the_cpu_takes_over_from_a_missing_card(fault):
    assert on_device_or_cpu(GPU, failing_on_gpu(fault)) == CPU


def broken_promise():
    raise AssertionError("on CUDA")


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (broken_promise, AssertionError),
        (lambda: len(3), TypeError),
        (lambda: torch.zeros("three"), TypeError),
        (lambda: torch.nn.Linear(1, 1)(), TypeError),
        (lambda: torch.zeros(1, device="meta").numpy(), TypeError),
    ],
)
def test_our_own_mistake_does_not_pass_for_a_failed_gpu(fault, kind, caplog):
    with pytest.raises(kind):
        on_device_or_cpu(GPU, failing_on_gpu(fault))
    assert not caplog.records
