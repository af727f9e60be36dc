# The usual pip gives torch's CUDA build on Linux and its CPU build elsewhere. The other two
# variants need PyTorch's own index: set the repository variables TORCH_CPU and TORCH_CUDA to what
# follows `pip install` in the commands that pytorch.org gives.
name: Build

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  application:
    name: ${{ matrix.system }} ${{ matrix.variant }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-22.04, variant: cpu, torch: "${{ vars.TORCH_CPU }}" }
          - { system: ubuntu-22.04, variant: cuda, torch: "" }
          - { system: windows-latest, variant: cpu, torch: "" }
          - { system: windows-latest, variant: cuda, torch: "${{ vars.TORCH_CUDA }}" }
          - { system: macos-latest, variant: cpu, torch: "" }
    env:
      CIRCWAVE_TORCH: ${{ matrix.torch }}
      PIP_NO_CACHE_DIR: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Make room for CUDA
        if: runner.os == 'Linux' && matrix.variant == 'cuda'
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      # OpenCV's macOS wheels may carry a GPL build of FFmpeg, at which the licence check stops.
      - name: Ask for OpenCV without FFmpeg
        if: runner.os == 'macOS'
        run: |
          {
            echo "PIP_NO_BINARY=opencv-python-headless"
            echo "CMAKE_ARGS=-DWITH_FFMPEG=OFF"
          } >> "$GITHUB_ENV"
      - name: Build
        run: python packaging/build.py --variant ${{ matrix.variant }}
      - name: Check the built application
        run: dist/circwave/circwave --self-test
      - uses: actions/upload-artifact@v4
        with:
          name: circwave-${{ runner.os }}-${{ matrix.variant }}
          path: dist/circwave-*
          compression-level: 0
          if-no-files-found: error
