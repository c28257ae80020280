# An image of a game's server. Copy this file beside the game's pyproject.toml, which depends on tickwire:
#
#     docker build --build-arg GAME=arena:Arena --tag arena:1 .

# The full image has the C compiler that tickwire's kernels need.
FROM python:3.12 AS build
RUN python -m venv /opt/game
COPY . /source
RUN /opt/game/bin/pip install --no-cache-dir /source
RUN /opt/game/bin/python -c "import tickwire; assert tickwire.is_compiled(), 'the kernels did not compile'"

FROM python:3.12-slim
COPY --from=build /opt/game /opt/game
ARG GAME
ENV PATH=/opt/game/bin:$PATH
ENV TICKWIRE_GAME=$GAME
ENV TICKWIRE_LISTEN=udp://0.0.0.0:7777
USER 10001
WORKDIR /tmp
EXPOSE 7777/udp
# With no shell in between, SIGTERM reaches the server and it drains.
ENTRYPOINT ["tickwire", "serve"]
