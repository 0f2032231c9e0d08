import type { RequestOptions } from './request-options.js';

/* oxlint-disable typescript/no-explicit-any */
/** Puts credentials on the options of a request. A `KubeConfig` is one. */
export interface Authentication {
  applyToRequest(requestOptions: any): Promise<void> | void;
}

/** Sees the options of each request, as the `request` package takes them, and may change them. */
export type Interceptor = (requestOptions: any) => Promise<void> | void;

/** Sends a name and a password. */
export class HttpBasicAuth implements Authentication {
  username = '';
  password = '';

  applyToRequest(requestOptions: RequestOptions): void {
    setHeader(
      requestOptions,
      'Authorization',
      `Basic ${Buffer.from(`${this.username}:${this.password}`).toString('base64')}`,
    );
  }
}

/** Sends a bearer token, which a function may give anew for each request. */
export class HttpBearerAuth implements Authentication {
  accessToken: string | (() => string) = '';

  applyToRequest(requestOptions: RequestOptions): void {
    const token = typeof this.accessToken === 'function' ? this.accessToken() : this.accessToken;
    setHeader(requestOptions, 'Authorization', `Bearer ${token}`);
  }
}

/** Sends a fixed bearer token. */
export class OAuth extends HttpBearerAuth {
  declare accessToken: string;
}

/** Sends an API key. `location` is `header`, `query` or `cookie`. */
export class ApiKeyAuth implements Authentication {
  apiKey = '';

  constructor(
    private readonly location: string,
    private readonly paramName: string,
  ) {}

  applyToRequest(requestOptions: RequestOptions): void {
    const { location, paramName, apiKey } = this;
    const cookies = [requestOptions.headers?.['Cookie'] as unknown, `${paramName}=${encodeURIComponent(apiKey)}`];
    if (location === 'query') requestOptions.qs = { ...(requestOptions.qs as object), [paramName]: apiKey };
    else if (location === 'cookie') setHeader(requestOptions, 'Cookie', cookies.filter(Boolean).join('; '));
    else setHeader(requestOptions, paramName, apiKey);
  }
}

/** Sends no credentials. */
export class VoidAuth implements Authentication {
  username = '';
  password = '';

  applyToRequest(_requestOptions: RequestOptions): void {}
}

function setHeader(requestOptions: RequestOptions, name: string, value: string): void {
  (requestOptions.headers ??= {})[name] = value;
}
