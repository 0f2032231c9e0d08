# First bundle the operator into dist/main.mjs, as docs/operator.md shows.
FROM node:22-slim
COPY dist/main.mjs /main.mjs
USER 1000
CMD ["node", "/main.mjs"]
