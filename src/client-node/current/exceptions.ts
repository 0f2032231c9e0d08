import { type Received, statusIn } from '../http/send.js';

/** The server refused a request. `body` is the text of its reply. */
export class ApiException<T> extends Error {
  code: number;
  body: T;
  headers: { [key: string]: string };

  /**
   * The message has the form of @kubernetes/client-node's, which programs search, but leaves out the headers, which may
   * hold a cookie.
   */
  constructor(code: number, message: string, body: T, headers: { [key: string]: string }) {
    super(`HTTP-Code: ${code}\nMessage: ${message}\nBody: ${JSON.stringify(body)}`);
    this.code = code;
    this.body = body;
    this.headers = headers;
  }
}

/** A call lacks a parameter. */
export class RequiredError extends Error {
  override readonly name = 'RequiredError';

  constructor(
    public api: string,
    public method: string,
    public field: string,
  ) {
    super(`Required parameter ${field} was null or undefined when calling ${api}.${method}.`);
  }
}

export function refusalOf({ status, text, headers }: Omit<Received, 'chunks'>): ApiException<string> {
  return new ApiException(status, statusIn(text)?.message ?? 'the server refused the request', text, headers);
}
