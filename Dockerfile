# The full image has the compiler that better-sqlite3 needs where it finds no prebuilt binary.
FROM node:24-bookworm AS build
WORKDIR /opt/policybot
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /opt/policybot
COPY --from=build /opt/policybot/node_modules node_modules
COPY --from=build /opt/policybot/dist dist
COPY package.json manifest.yml ./
COPY assets assets
COPY policies policies
COPY evals evals
RUN ln -s /opt/policybot/dist/bin/main.js /usr/local/bin/policybot

USER node
# Mount the folder that `policybot init` made here.
WORKDIR /srv/policybot
ENV PORT=3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["policybot"]
CMD ["serve"]
