# The codec, the sound card library, and speech for the tests.
apt_install libopus0 libportaudio2 espeak-ng
